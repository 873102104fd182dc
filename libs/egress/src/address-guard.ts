import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import type { Protocol } from './endpoint.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const SETTING = 'HOOKWRIGHT_ALLOW_NETWORKS';

// The only IPv6 block given out for the internet; ipaddr.js calls unassigned space "unicast" too.
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');
// On IPv6-only hosts, every IPv4 receiver appears under this prefix (RFC 6052).
const NAT64 = ipaddr.parseCIDR('64:ff9b::/96');
// Azure serves its host agent on an address from public space.
const AZURE_HOST_AGENT = ipaddr.parseCIDR('168.63.129.16/32');
// The bits before an IPv4 address that is embedded in an IPv6 one.
const EMBEDDING_BITS = 96;

export const PLAIN_HTTP_REFUSAL = `Plain http is allowed only to the networks in ${SETTING}. Use https.`;

/**
 * Why `address` must not be connected to, or null if it may.
 * With `name`, the refusal shows that instead, so that subscribers cannot read the internal DNS through it.
 */
export function judgeAddress(
  address: string,
  protocol: Protocol,
  allowNetworks: readonly string[],
  name: string = address,
): string | null {
  const parsed = parseAddress(address);
  if (parsed && allowNetworks.some((network) => isWithin(parsed, parseNetwork(network)))) return null;
  if (parsed && isPublic(parsed)) return protocol === 'https:' ? null : PLAIN_HTTP_REFUSAL;
  const finding = name === address ? 'is not a public address' : 'does not resolve to a public address';
  return `${name} ${finding}. An operator can allow its network in ${SETTING}.`;
}

function parseAddress(text: string): Address | null {
  const family = isIP(text);
  if (family === 0) return null;
  if (family === 4) return ipaddr.parse(text);
  // ipaddr.js reads ::1.2.3.4 as ::ffff:1.2.3.4, which the kernel does not; URL rewrites it in hexadecimal.
  const { hostname } = new URL(`http://[${text.replace(/%.*/, '')}]`);
  return ipaddr.process(hostname.slice(1, -1));
}

function parseNetwork(cidr: string): [Address, number] {
  const [base, bits] = ipaddr.parseCIDR(cidr);
  const isMapped = base.range() === 'ipv4Mapped' && bits >= EMBEDDING_BITS;
  return isMapped ? [embeddedIpv4(base), bits - EMBEDDING_BITS] : [base, bits];
}

function isPublic(address: Address): boolean {
  if (isWithin(address, NAT64)) return isPublic(embeddedIpv4(address));
  if (address.range() !== 'unicast') return false;
  return address.kind() === 'ipv4' ? !isWithin(address, AZURE_HOST_AGENT) : isWithin(address, GLOBAL_IPV6);
}

function isWithin(address: Address, [base, bits]: [Address, number]): boolean {
  return address.kind() === base.kind() && address.match(base, bits);
}

function embeddedIpv4(address: Address): Address {
  return ipaddr.fromByteArray(address.toByteArray().slice(EMBEDDING_BITS / 8));
}
