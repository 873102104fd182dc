import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { HostsFile } from './hosts-file.js';

describe('HostsFile', () => {
  const folder = mkdtempSync(join(tmpdir(), 'hookwright-hosts-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  afterEach(() => jest.useRealTimers());

  it('reads aliases and repeats, and skips comments and damaged lines', () => {
    const path = join(folder, 'hosts');
    writeFileSync(path, '# 127.0.0.9 app\n127.0.0.2\tApp alias # note\r\n\n::1 app\nnonsense app\n');
    const hosts = new HostsFile(path);
    expect(hosts.addressesOf('app')).toEqual(['127.0.0.2', '::1']);
    expect(hosts.addressesOf('alias')).toEqual(['127.0.0.2']);
    expect(hosts.addressesOf('note')).toBeUndefined();
  });

  it('does without a file, and notices one later', () => {
    jest.useFakeTimers();
    const path = join(folder, 'late');
    const hosts = new HostsFile(path);
    expect(hosts.addressesOf('app')).toBeUndefined();
    writeFileSync(path, '127.0.0.2 app');
    jest.advanceTimersByTime(6_000);
    expect(hosts.addressesOf('app')).toEqual(['127.0.0.2']);
  });
});
