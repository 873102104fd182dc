import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';

const SYSTEM_PATH =
  process.platform === 'win32' ? `${process.env.SystemRoot}\\System32\\drivers\\etc\\hosts` : '/etc/hosts';

// An edit shows without a restart, yet a burst of connections reads the file once.
const REREAD_AFTER_MS = 5_000;

export class HostsFile {
  private addressesByName = new Map<string, string[]>();
  private readAt = -Infinity;

  constructor(private readonly path: string = SYSTEM_PATH) {}

  addressesOf(name: string): string[] | undefined {
    if (performance.now() - this.readAt > REREAD_AFTER_MS) {
      this.addressesByName = parseHosts(this.read());
      this.readAt = performance.now();
    }
    return this.addressesByName.get(name);
  }

  private read(): string {
    try {
      return readFileSync(this.path, 'utf8');
    } catch {
      // Minimal containers have none.
      return '';
    }
  }
}

function parseHosts(text: string): Map<string, string[]> {
  const addressesByName = new Map<string, string[]>();
  for (const line of text.toLowerCase().split('\n')) {
    const [address = '', ...names] = line.replace(/#.*/, '').trim().split(/\s+/);
    if (!isIP(address)) continue;
    for (const name of names) addressesByName.set(name, [...(addressesByName.get(name) ?? []), address]);
  }
  return addressesByName;
}
