export type Protocol = 'http:' | 'https:';

export interface Endpoint {
  protocol: Protocol;
  /** A name, or an IP address without brackets. */
  host: string;
  port: number;
}

export function endpointOf(origin: string): Endpoint {
  const { protocol, hostname, port } = new URL(origin);
  if (protocol !== 'http:' && protocol !== 'https:') throw new TypeError('only http and https are supported');
  return {
    protocol,
    host: hostname.replace(/^\[|\]$/g, ''),
    port: Number(port || (protocol === 'https:' ? 443 : 80)),
  };
}

/** `example.com.` and `example.com` are one name to hosts files and certificates. */
export function withoutRootDot(name: string): string {
  return name.replace(/\.$/, '');
}
