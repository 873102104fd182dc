import fc from 'fast-check';
import { judgeAddress } from './address-guard.js';

const SETTING = 'HOOKWRIGHT_ALLOW_NETWORKS';

const NOT_PUBLIC = {
  unspecified: ['0.0.0.0', '0.1.2.3', '::'],
  loopback: ['127.0.0.1', '127.255.0.1', '::1'],
  private: ['10.0.0.1', '172.16.0.1', '172.31.255.255', '192.168.1.1', 'fc00::1', 'fec0::1'],
  'carrier-grade NAT': ['100.64.0.1', '100.127.255.255'],
  'link-local': ['169.254.0.1', 'fe80::1', 'fe80::1%eth0'],
  metadata: ['169.254.169.254', '100.100.100.200', '192.0.0.192', '168.63.129.16', 'fd00:ec2::254'],
  multicast: ['224.0.0.1', '255.255.255.255', 'ff02::1'],
  reserved: ['192.0.2.1', '198.18.0.1', '240.0.0.1', '2001:db8::1', '100::1', '4000::1'],
  'IPv4-mapped': ['::ffff:127.0.0.1', '::ffff:a9fe:a9fe', '::ffff:0:10.0.0.1'],
  'IPv4-compatible': ['::127.0.0.1', '::8.8.8.8'],
  NAT64: ['64:ff9b::10.0.0.1', '64:ff9b::7f00:1', '64:ff9b:1::808:808'],
  tunnelled: ['2002:7f00:1::1', '2002:808:808::1', '2001::1'],
  malformed: ['', 'localhost', '0x7f.1', '2130706433'],
};

describe('judgeAddress', () => {
  it.each(Object.entries(NOT_PUBLIC))('refuses %s addresses, naming the setting', (_, addresses) => {
    expect(addresses.filter((address) => !judgeAddress(address, 'https:', [])?.includes(SETTING))).toEqual([]);
  });

  it.each(['8.8.8.8', '172.32.0.1', '100.128.0.1', '2606:4700::1111', '::ffff:8.8.8.8', '64:ff9b::8.8.8.8'])(
    'allows %s over https only',
    (address) => {
      expect(judgeAddress(address, 'https:', [])).toBeNull();
      expect(judgeAddress(address, 'http:', ['10.0.0.0/8'])).toMatch(/Plain http.*HOOKWRIGHT_ALLOW_NETWORKS/);
    },
  );

  it.each([
    ['10.1.2.3', '10.1.0.0/16'],
    ['::ffff:10.1.2.3', '10.1.0.0/16'],
    ['10.1.2.3', '::ffff:10.1.0.0/112'],
    ['fd00::5', 'fd00::/8'],
    ['8.8.8.8', '8.8.8.8/32'],
  ])('allows %s in %s over either protocol', (address, network) => {
    expect(judgeAddress(address, 'http:', ['::1/128', network])).toBeNull();
    expect(judgeAddress(address, 'https:', ['::1/128', network])).toBeNull();
  });

  it.each([
    ['10.2.0.0', '10.1.0.0/16'],
    ['::1', '127.0.0.0/8'],
    ['::ffff:127.0.0.1', '::/0'],
    ['64:ff9b::127.0.0.1', '127.0.0.0/8'],
  ])('does not count %s as in %s', (address, network) => {
    expect(judgeAddress(address, 'https:', [network])).toContain(SETTING);
  });

  it('judges an IPv4 address alike however it is embedded', () => {
    const passes = (address: string): boolean => judgeAddress(address, 'https:', []) === null;
    fc.assert(
      fc.property(
        fc.ipV4(),
        fc.constantFrom('::ffff:', '64:ff9b::'),
        (ip, prefix) => passes(prefix + ip) === passes(ip),
      ),
    );
  });

  it('keeps the address of an internal name to itself', () => {
    expect(judgeAddress('10.0.0.7', 'https:', [], 'db.internal')).toMatch(
      /^db\.internal does not resolve to a public\D*$/,
    );
  });
});
