import { Connection } from './connection.js';
import type { Dialer } from './dialer.js';
import { routeKeyOf, routeOf } from './route.js';
import type { Destination } from './types.js';

// Enough for the busiest receivers, while a fan-out to thousands cannot use up the file descriptors.
const MAX_IDLE = 1_024;

/** Unlike undici's pools, this picks in constant time, keeps TLS identities apart and bounds idle sockets in total. */
export class ConnectionPool {
  private readonly open = new Set<Connection>();
  /** Longest idle first. */
  private readonly idle = new Set<Connection>();
  /** Stacks, so that the warmest connection is used and a surplus times out. */
  private readonly idleByRoute = new Map<string, Connection[]>();

  constructor(
    private readonly dialer: Dialer,
    private readonly maxIdle: number = MAX_IDLE,
  ) {}

  /** The caller must `keep` or `discard` it. */
  take(to: Destination): Connection {
    const warmest = this.idleByRoute.get(routeKeyOf(to))?.at(-1);
    if (!warmest) return this.create(to);
    if (warmest.isOpen) {
      this.removeFromIdle(warmest);
      return warmest;
    }
    this.discard(warmest);
    return this.take(to);
  }

  keep(connection: Connection): void {
    const stack = this.idleByRoute.get(connection.route.key);
    if (stack) stack.push(connection);
    else this.idleByRoute.set(connection.route.key, [connection]);
    this.idle.add(connection);
    if (this.idle.size <= this.maxIdle) return;
    const [longestIdle] = this.idle;
    if (longestIdle) this.discard(longestIdle);
  }

  discard(connection: Connection): void {
    this.removeFromIdle(connection);
    this.open.delete(connection);
    void connection.destroy();
  }

  async close(): Promise<void> {
    this.idle.clear();
    this.idleByRoute.clear();
    await Promise.all([...this.open].map((connection) => connection.destroy()));
    this.open.clear();
  }

  private create(to: Destination): Connection {
    const connection = new Connection(routeOf(to), this.dialer, (disconnected) => {
      if (this.idle.has(disconnected)) this.discard(disconnected);
    });
    this.open.add(connection);
    return connection;
  }

  private removeFromIdle(connection: Connection): void {
    if (!this.idle.delete(connection)) return;
    const stack = this.idleByRoute.get(connection.route.key) ?? [];
    if (stack.length === 1) this.idleByRoute.delete(connection.route.key);
    else stack.splice(stack.lastIndexOf(connection), 1);
  }
}
