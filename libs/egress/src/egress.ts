import { ConnectionPool } from './connection-pool.js';
import { Dialer, type DialerOptions } from './dialer.js';
import { endpointOf } from './endpoint.js';
import { Exchange } from './exchange.js';
import { SHUTTING_DOWN, unsendableError } from './failures.js';
import type { Answer, Destination, SendLimits } from './types.js';

export type EgressOptions = DialerOptions;

/** The one door out: every request that a subscriber can direct goes through its guard, deadline and body cap. */
export class Egress {
  private readonly dialer: Dialer;
  private readonly pool: ConnectionPool;
  private isClosed = false;

  constructor(options: EgressOptions) {
    this.dialer = new Dialer(options);
    this.pool = new ConnectionPool(this.dialer);
  }

  /** Sends once, follows no redirect and never rejects. `headers` is flat: name, value, name, value. */
  post(to: Destination, headers: string[], body: Buffer, limits: SendLimits): Promise<Answer> {
    return new Promise((resolve) => {
      if (this.isClosed) return resolve(unanswered(SHUTTING_DOWN));
      try {
        const connection = this.pool.take(to);
        connection.post(to.path, headers, body, new Exchange(this.pool, connection, limits, resolve));
      } catch (error) {
        resolve(unanswered(unsendableError(error as Error)));
      }
    });
  }

  /** Why a URL with this origin should not be saved. It asks no name server, so null is no promise to connect. */
  refusalOf(origin: string): string | null {
    return this.dialer.refusalOf(endpointOf(origin));
  }

  /** Ends every connection at once; requests still in flight get `reset`. */
  async close(): Promise<void> {
    this.isClosed = true;
    await this.pool.close();
    this.dialer.close();
  }
}

/** What stands for the answer to a request that was never made. */
export function unanswered<Failure>(error: Failure): Omit<Answer, 'error'> & { error: Failure } {
  return { address: null, status: null, headers: {}, body: Buffer.alloc(0), error };
}
