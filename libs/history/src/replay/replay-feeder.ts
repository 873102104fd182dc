import type { EventKey, Key, SubscriptionKey } from '@hookwright/common';
import { Database, Replay, Subscription, type Sql } from '@hookwright/database';
import { Requeuer } from '@hookwright/delivery';
import { WakeUps } from '@hookwright/queue';
import { Injectable } from '@nestjs/common';
import { nextEvents } from './next-events.js';
import { STATUSES } from './selection.js';

/** One subscription's share of a replay. Each goes at its own receiver's pace, so a slow one holds up no other. */
interface Part {
  replay_key: Key<'replay'>;
  subscription_key: SubscriptionKey;
  next_key: EventKey;
  /** How many of its deliveries were waiting after the last step. */
  stock: number;
  untried: number;
}

const STEP_MS = 250;
const SMALLEST_STOCK = 50;
const LARGEST_STOCK = 4000;

// Replays take turns, so that one of thousands of subscriptions keeps no other waiting.
const TAKE_PART = `
  select replay_key, subscription_key, next_key, stock,
    (select count(*)::int from pending p where p.replay_key = r.replay_key and p.subscription_key = r.subscription_key) as untried
  from (select key from replays where status = 'running' order by random()) running, lateral (
    select * from replay_parts where replay_key = running.key and due_at <= now()
    order by due_at limit 1 for update skip locked) r
  limit 1`;

const THIS_PART = 'replay_key = $1 and subscription_key = $2';

/** Gives a row if any replay was running. */
const COMPLETE = `
  with completed as (
    update replays r set status = 'completed', total = queued
    where status = 'running' and (select true from replay_parts where replay_key = r.key order by due_at limit 1) is null)
  select from replays where status = 'running' limit 1`;

/** Queues a replay's deliveries a little ahead of their sending, so that cancelling means something and `pending` stays small. */
@Injectable()
export class ReplayFeeder {
  constructor(
    private readonly database: Database,
    private readonly requeuer: Requeuer,
    private readonly wakeUps: WakeUps,
  ) {}

  async step(): Promise<boolean | number> {
    if (!(await this.database.query(COMPLETE)).length) return false;
    const part = await this.database.transaction(async (sql) => {
      const [part] = await sql.query<Part>(TAKE_PART);
      if (part) await this.feed(sql, part);
      return part;
    });
    if (!part) return STEP_MS / 2;
    this.wakeUps.lane(part.subscription_key);
    return true;
  }

  private async feed(sql: Sql, part: Part): Promise<void> {
    const { replay_key, subscription_key, stock, untried } = part;
    const replay = await sql.manager.findOneByOrFail(Replay, { key: replay_key });
    const subscription = await sql.manager.findOneByOrFail(Subscription, { key: subscription_key });
    const exhausted = BigInt(part.next_key) >= BigInt(replay.until_key);
    if ((exhausted && !untried) || !['active', 'pending_verification'].includes(subscription.status)) {
      await sql.query(`delete from replay_parts where ${THIS_PART}`, [replay_key, subscription_key]);
      return;
    }

    const want = Math.min(Math.max(4 * (stock - untried), SMALLEST_STOCK), LARGEST_STOCK) - untried;
    let next = part.next_key;
    let queued = 0;
    if (!exhausted && want > 0) {
      const found = await nextEvents(sql, replay, subscription, next, want);
      const statuses = [...STATUSES[replay.selection], ...(found.backfilled.length ? (['skipped'] as const) : [])];
      queued = await this.requeuer.restart(
        sql,
        subscription,
        [...found.selected, ...found.backfilled],
        statuses,
        replay_key,
      );
      next = found.next;
      await sql.manager.increment(Replay, { key: replay_key }, 'queued', queued);
    }
    // With nothing waiting it goes on at once; where nothing moves, as at a receiver that is down, it looks less often.
    const pauseMs = untried + queued === 0 ? 0 : queued || stock > untried ? STEP_MS : 4 * STEP_MS;
    await sql.query(
      `update replay_parts set next_key = $3, stock = $4, due_at = now() + $5 * interval '1 ms' where ${THIS_PART}`,
      [replay_key, subscription_key, next, untried + queued, pauseMs],
    );
  }
}
