import type { Socket } from 'node:net';
import { Client, type buildConnector, type Dispatcher } from 'undici';
import type { Dialer, Progress } from './dialer.js';
import type { Stage } from './failures.js';
import type { Route } from './route.js';
import { relabelContinue } from './unrequested-continue.js';

const CLIENT_OPTIONS: Client.Options = {
  // The exchange has one deadline for everything.
  headersTimeout: 0,
  bodyTimeout: 0,
  // Below the 5 s after which Node and Apache hang up, so that a request rarely meets a closing socket.
  keepAliveTimeout: 4_000,
  // A server may offer longer, but address translators on the way forget quiet connections.
  keepAliveMaxTimeout: 60_000,
  // Twice Node's default: whole web sites answer webhooks, with their cookies and security policies.
  maxHeaderSize: 32 * 1024,
};

export interface ResponseHandler extends Dispatcher.DispatchHandler {
  readonly awaitsStatus: boolean;
}

/** One socket at a time, carrying one request at a time. */
export class Connection implements Progress {
  stage: Stage = 'dns';
  address: string | null = null;

  private readonly client: Client;
  private socket: Socket | null = null;
  private dialing: AbortController | null = null;
  private handler: ResponseHandler | null = null;
  /** A request for a kept socket, of which nothing has been written yet. */
  private unwritten: Dispatcher.DispatchOptions | null = null;

  constructor(
    readonly route: Route,
    private readonly dialer: Dialer,
    onDisconnect: (connection: Connection) => void,
  ) {
    this.client = new Client(route.origin, { ...CLIENT_OPTIONS, connect: (_, callback) => this.dial(callback) });
    this.client.on('disconnect', () => onDisconnect(this));
  }

  get isOpen(): boolean {
    return this.socket !== null && !this.socket.destroyed;
  }

  post(path: string, headers: string[], body: Buffer, handler: ResponseHandler): void {
    // Nothing ever queues behind it, so undici need not look for a next request when the headers come.
    const request = { method: 'POST', path, headers, body, blocking: false };
    this.handler = handler;
    this.unwritten = this.isOpen ? request : null;
    this.client.dispatch(request, handler);
  }

  noteWriting(): void {
    this.unwritten = null;
  }

  /** undici dials again by itself if a kept socket turns out to be closed, but not if it was reset. */
  postAgainIfUnwritten(): boolean {
    const request = this.unwritten;
    this.unwritten = null;
    // Deferred, because undici is in the middle of emptying the client's queue.
    if (request) queueMicrotask(() => this.client.dispatch(request, this.handler!));
    return request !== null;
  }

  /** A receiver may answer before it has read the body. Also calls back if the socket ends first. */
  whenWritten(callback: () => void): void {
    if (this.isOpen && this.socket!.writableLength) this.socket!.write('', callback);
    else callback();
  }

  /** Ends the socket at whatever stage it is. */
  destroy(): Promise<void> {
    this.dialing?.abort();
    return this.client.destroy();
  }

  private dial(callback: buildConnector.Callback): void {
    this.unwritten = null;
    this.dialing = new AbortController();
    this.dialer.dial(this.route, this, this.dialing.signal).then(
      (socket) => {
        this.dialing = null;
        this.socket = socket;
        this.stage = 'answer';
        callback(null, socket);
        // undici now pulls with read(), which shows each chunk to this listener before returning it.
        socket.on('data', (chunk: Buffer) => {
          if (this.handler?.awaitsStatus) relabelContinue(chunk);
        });
      },
      (error: Error) => callback(error, null),
    );
  }
}
