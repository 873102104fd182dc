import { once } from 'node:events';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { isIPv6, type Socket } from 'node:net';
import { unescape } from 'node:querystring';
import { endpointOf, type Endpoint } from './endpoint.js';
import { SendFailure } from './failures.js';
import { serverNameOf } from './sockets.js';

const PROXY_AUTHENTICATION_REQUIRED = 407;

/** Opens CONNECT tunnels to IP addresses, so that the proxy cannot resolve a name to one that was not judged. */
export class EgressProxy {
  private readonly endpoint: Endpoint;
  private readonly credentials: Record<string, string> = {};

  constructor(proxyUrl: string) {
    // URL's own error would carry the password into a log.
    if (!URL.canParse(proxyUrl)) throw new TypeError('The proxy URL is not valid.');
    this.endpoint = endpointOf(proxyUrl);
    const { username, password } = new URL(proxyUrl);
    if (username || password) {
      const pair = Buffer.from(`${unescape(username)}:${unescape(password)}`);
      this.credentials['proxy-authorization'] = `Basic ${pair.toString('base64')}`;
    }
  }

  /** A tunnel to the first of `addresses` that the proxy reaches. */
  async tunnel(to: Endpoint, addresses: string[], signal: AbortSignal): Promise<{ socket: Socket; address: string }> {
    let status = 0;
    for (const address of addresses) {
      const [response, socket] = await this.askFor(`${isIPv6(address) ? `[${address}]` : address}:${to.port}`, signal);
      status = response.statusCode ?? 0;
      if (status >= 200 && status < 300) return { socket, address };
      socket.destroy();
      if (status === PROXY_AUTHENTICATION_REQUIRED) {
        throw new SendFailure('proxy', 'The egress proxy wants other credentials (407). Check HOOKWRIGHT_PROXY_URL.');
      }
    }
    throw new SendFailure('proxy', `The egress proxy answered ${status} when asked to connect to ${to.host}.`);
  }

  private async askFor(authority: string, signal: AbortSignal): Promise<[IncomingMessage, Socket]> {
    const { protocol, host, port } = this.endpoint;
    const request = (protocol === 'https:' ? httpsRequest : httpRequest)({
      host,
      port,
      // Node would take it from the Host header, which names the target.
      servername: serverNameOf(host),
      method: 'CONNECT',
      path: authority,
      headers: { host: authority, connection: 'keep-alive', ...this.credentials },
      agent: false,
      signal,
    });
    return (await once(request.end(), 'connect')) as [IncomingMessage, Socket];
  }
}
