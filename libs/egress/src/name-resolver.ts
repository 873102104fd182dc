import { promises as dns } from 'node:dns';
import { isIP } from 'node:net';
import { withoutRootDot } from './endpoint.js';
import { codeOf, SendFailure } from './failures.js';
import { HostsFile } from './hosts-file.js';

// A lost packet is asked for again well within the default deadline of a request.
const QUERY_OPTIONS = { timeout: 2_000, tries: 4 };
// The "resolution delay" of RFC 8305: some name servers never answer for AAAA.
const WAIT_FOR_IPV6_MS = 50;
// Longer, because many hosts have no IPv6 route and could not use the answer that they have.
const WAIT_FOR_IPV4_MS = 1_000;

const NOT_FOUND = new Set<string>([dns.NOTFOUND, dns.NODATA, dns.BADNAME]);

export interface NameResolverOptions {
  dnsServers?: string[];
  /** Whether the system may try its search domains on a name that DNS does not know. */
  searchesInternalNames: boolean;
}

/** Resolves with c-ares, because `dns.lookup` runs on a few threads that a handful of slow names can fill. */
export class NameResolver {
  private readonly resolver = new dns.Resolver(QUERY_OPTIONS);
  private readonly hostsFile = new HostsFile();
  private readonly lookUps = new Map<string, Promise<string[]>>();
  private readonly fallsBackToSystem: boolean;

  constructor({ dnsServers = [], searchesInternalNames }: NameResolverOptions) {
    if (dnsServers.length > 0) this.resolver.setServers(dnsServers);
    this.fallsBackToSystem = searchesInternalNames && dnsServers.length === 0;
  }

  /** The addresses of a host, if they are known without asking the network. */
  knownAddressesOf(host: string): string[] | undefined {
    if (isIP(host)) return [host];
    const name = withoutRootDot(host);
    const isLocalhost = name === 'localhost' || name.endsWith('.localhost');
    return this.hostsFile.addressesOf(name) ?? (isLocalhost ? ['127.0.0.1', '::1'] : undefined);
  }

  /** At least one address. Connections that open together share one look-up. */
  async resolve(host: string): Promise<string[]> {
    const found = this.knownAddressesOf(host) ?? this.lookUps.get(host);
    if (found) return found;
    const lookUp = this.lookUp(host).finally(() => this.lookUps.delete(host));
    this.lookUps.set(host, lookUp);
    return lookUp;
  }

  close(): void {
    this.resolver.cancel();
  }

  private async lookUp(name: string): Promise<string[]> {
    const { addresses, errorCodes } = await this.queryBothFamilies(name);
    if (addresses.length > 0) return addresses;

    const trouble = errorCodes.find((code) => !NOT_FOUND.has(code));
    if (trouble) throw new SendFailure('dns', `The DNS look-up of ${name} failed (${trouble}).`);

    const internal = this.fallsBackToSystem ? await dns.lookup(name, { all: true }).catch(() => []) : [];
    if (internal.length > 0) return internal.map(({ address }) => address);
    throw new SendFailure('dns', `The name ${name} has no address in DNS. Check its spelling and its records.`);
  }

  private queryBothFamilies(name: string): Promise<{ addresses: string[]; errorCodes: string[] }> {
    return new Promise((resolve) => {
      const found = { ipv4: [] as string[], ipv6: [] as string[] };
      const errorCodes: string[] = [];
      let patience: NodeJS.Timeout | undefined;

      const finish = (): void => {
        clearTimeout(patience);
        resolve({ addresses: [...found.ipv4, ...found.ipv6], errorCodes });
      };
      const collect = async (family: keyof typeof found, query: Promise<string[]>, waitMs: number): Promise<void> => {
        try {
          found[family] = await query;
          if (found[family].length > 0) patience ??= setTimeout(finish, waitMs);
        } catch (error) {
          errorCodes.push(codeOf(error));
        }
      };

      void Promise.all([
        collect('ipv4', this.resolver.resolve4(name), WAIT_FOR_IPV6_MS),
        collect('ipv6', this.resolver.resolve6(name), WAIT_FOR_IPV4_MS),
      ]).then(finish);
    });
  }
}
