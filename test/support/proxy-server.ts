import { once } from 'node:events';
import { createServer as createHttpServer, type IncomingMessage, type Server } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { connect, type AddressInfo, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Certificate } from './certificates.js';

// Names are refused too: a sender must ask for the address that it has judged.
const LOOPBACK_AUTHORITY = /^(?:(127(?:\.\d+){3})|\[(::1)\]):(\d+)$/;

export interface ProxyOptions {
  /** The `user:password` that it demands. */
  credentials?: string;
  /** Makes it an https proxy. */
  certificate?: Certificate;
}

/** A CONNECT proxy on loopback, which tunnels only to loopback. */
export class ProxyServer {
  /** The `address:port` of every CONNECT request. */
  readonly targets: string[] = [];
  private readonly sockets = new Set<Socket>();
  private readonly server: Server;

  private constructor(private readonly options: ProxyOptions) {
    this.server = options.certificate ? createHttpsServer(options.certificate) : createHttpServer();
    this.server.on('connection', (socket) => this.sockets.add(socket));
    this.server.on('connect', (request, client) => this.tunnel(request, client));
  }

  static async start(options: ProxyOptions = {}): Promise<ProxyServer> {
    const proxy = new ProxyServer(options);
    await once(proxy.server.listen(0, '127.0.0.1'), 'listening');
    return proxy;
  }

  /** Without credentials. */
  get url(): string {
    return `${this.options.certificate ? 'https' : 'http'}://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  async close(): Promise<void> {
    for (const socket of this.sockets) socket.destroy();
    await once(this.server.close(), 'close');
  }

  private tunnel({ url = '', headers }: IncomingMessage, client: Duplex): void {
    this.targets.push(url);
    client.on('error', () => {});
    const refuse = (status: string): void => void client.end(`HTTP/1.1 ${status}\r\n\r\n`);

    const { credentials } = this.options;
    if (credentials && headers['proxy-authorization'] !== `Basic ${Buffer.from(credentials).toString('base64')}`) {
      return refuse('407 Proxy Authentication Required');
    }
    const [, ipv4, ipv6, port] = LOOPBACK_AUTHORITY.exec(url) ?? [];
    if (!port) return refuse('403 Forbidden');

    let isOpen = false;
    const target = connect({ host: ipv4 ?? ipv6, port: Number(port) }, () => {
      isOpen = true;
      client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
      client.pipe(target).pipe(client);
    });
    target.on('error', () => (isOpen ? client.destroy() : refuse('502 Bad Gateway')));
    client.on('close', () => target.destroy());
  }
}
