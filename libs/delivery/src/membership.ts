import { SECOND } from '@hookwright/common';
import { Database } from '@hookwright/database';
import { Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { HEARTBEAT, LEASE_SECONDS, type PeerRow } from './sql/heartbeat.js';

/** A longer silence between two beats was an outage, of this worker or of the database. */
const LONGEST_BEAT_MS = 3 * SECOND;
/** After an outage the peers get this long to reconnect and renew, before any of them is taken for dead. */
const GRACE_MS = 3 * SECOND;

/**
 * This worker's row among the others. It is the lease on all its lanes at once: when a peer finds the row stale and
 * deletes it, the lanes lose their owner in the same transaction.
 */
@Injectable()
export class Membership {
  readonly id = randomUUID();
  private peers?: PeerRow[];
  private renewedAt = -Infinity;
  private steadySince = Infinity;

  constructor(private readonly database: Database) {}

  /** No peer can have taken this worker for dead yet, with a second to spare. */
  get isCurrent(): boolean {
    return performance.now() - this.renewedAt < (LEASE_SECONDS - 1) * SECOND;
  }

  /** Every beat since then came in time, so a lane that was this worker's then still is. */
  isUnbrokenSince(time: number): boolean {
    return this.steadySince <= time && this.isCurrent;
  }

  get isAlone(): boolean {
    return this.peers?.length === 0;
  }

  /** Chores that one worker is enough for fall to this one. */
  get isEldest(): boolean {
    return this.peers?.every(({ elder }) => !elder) ?? false;
  }

  /** Null tells the peers that this worker is stopping. */
  async renew(busyLanes: number | null): Promise<void> {
    const sentAt = performance.now();
    const mayRemove = sentAt - this.steadySince > GRACE_MS;
    this.peers = await this.database.run<PeerRow>(HEARTBEAT, [this.id, busyLanes, mayRemove]);
    if (performance.now() - this.renewedAt > LONGEST_BEAT_MS) this.steadySince = performance.now();
    this.renewedAt = sentAt;
  }

  /** How many of its busy lanes this worker should give up to peers that have fewer. */
  surplus(busyLanes: number): number {
    const others = this.peers?.flatMap(({ busy_lanes }) => busy_lanes ?? []) ?? [];
    const share = Math.ceil(others.reduce((sum, count) => sum + count, busyLanes) / (others.length + 1));
    // Counts waver from second to second, and a move pauses its lane, so a small lead is let stand.
    return busyLanes > share * 1.2 ? busyLanes - share : 0;
  }

  async leave(): Promise<void> {
    this.renewedAt = -Infinity;
    await this.database.query('delete from workers where id = $1', [this.id]);
  }
}
