import { Batcher, conflict, deliveryIdOf, SECOND, type SubscriptionKey } from '@hookwright/common';
import { Database, type Scope, type Subscription } from '@hookwright/database';
import { Messages } from '@hookwright/events';
import { Endpoint, parseHeaderLines, requireActive, SubscriptionStore, type Unsealed } from '@hookwright/subscriptions';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import { LaneLedger } from '../lane-ledger.js';
import { FETCH_WORK, type FetchRequest, type WorkRow } from '../sql/fetch-work.js';
import { MARK_PULLED, PULLABLE, PULLED_OF_LANE, READ_TURN, type PulledRow } from '../sql/pull.js';
import type { PulledView, PullView } from './pull.view.js';

const DEFAULT_MAX = 100;
const MOST_BYTES = 4 * 1024 * 1024;
/** All the long polls of a process share one statement this often. */
const LOOK_EVERY_MS = 50;

export function requirePull({ transport }: Subscription): void {
  if (transport !== 'pull')
    throw conflict('not_pull', 'This subscription is pushed to. Only one with transport "pull" can be pulled.');
}

/** One row an event, up to the limits. A share is kept for retries and replays, so that they never starve. */
function choose(rows: WorkRow[], count: number): WorkRow[] {
  const background = rows.filter((row) => row.background);
  const share = background.splice(0, count >> 2);
  const chosen = new Map<string, WorkRow>();
  let bytes = 0;
  for (const row of [...share, ...rows.filter((row) => !row.background), ...background]) {
    if (chosen.size === count || bytes > MOST_BYTES) break;
    if (chosen.has(row.event_key)) continue;
    chosen.set(row.event_key, row);
    bytes += row.size;
  }
  return [...chosen.values()];
}

/** Hands out the deliveries of pull subscriptions. A pull starts an attempt; its acknowledgement ends it. */
@Injectable()
export class Pulls implements OnModuleDestroy {
  private stopping = false;
  private readonly looks = new Batcher({
    capacity: 5000,
    lingerMs: LOOK_EVERY_MS,
    run: (keys: SubscriptionKey[]) => this.pullable(keys),
  });

  constructor(
    private readonly database: Database,
    private readonly store: SubscriptionStore,
    private readonly ledger: LaneLedger,
    private readonly messages: Messages,
  ) {}

  onModuleDestroy(): void {
    this.stopping = true;
  }

  async pull(
    scope: Scope,
    key: SubscriptionKey,
    ask: { max?: number; wait_seconds?: number },
    hasLeft: () => boolean,
  ): Promise<PullView> {
    const deadline = Date.now() + (ask.wait_seconds ?? 0) * SECOND;
    const mayWait = (): boolean => Date.now() < deadline && !this.stopping && !hasLeft();
    for (let looked = false; ;) {
      const subscription = await this.store.find(scope, key);
      requirePull(subscription.row);
      requireActive(subscription.row);
      const items = await this.take(subscription, ask.max ?? DEFAULT_MAX);
      if (items === 'again') continue;
      if (items.length) return { items };
      // The shared look does not see a pause or a full limit, so after a false alarm it rests.
      if (looked && mayWait()) await sleep(4 * LOOK_EVERY_MS);
      for (looked = true; mayWait() && !(await this.looks.add(key)););
      if (!mayWait()) return { items };
    }
  }

  private async take(subscription: Unsealed, max: number): Promise<PulledView[] | 'again'> {
    const { key, max_concurrency, rate_limit } = subscription.row;
    const [lane] = await this.database.run<{ turn: string; open: boolean }>(READ_TURN, [key]);
    const held = (await this.database.run<PulledRow>(PULLED_OF_LANE, [key])).map(({ event_key }) => event_key);
    const count = Math.min(max, max_concurrency - held.length, rate_limit ?? Infinity);
    if (!lane?.open || count <= 0) return [];

    const request: FetchRequest = { key, held, oldest: count, background: count, newest: 0, probe: 0 };
    const rows = (await this.database.run<WorkRow>(FETCH_WORK, [JSON.stringify([request]), null])).filter(
      (row) => row.event_key,
    );
    const blocked = rows.filter((row) => row.blocked).map((row) => row.event_key);
    if (blocked.length) {
      await this.ledger.park(key, blocked);
      return 'again';
    }
    if (!rows.length) return [];

    const now = Date.now();
    const items = await this.sign(new Endpoint(subscription), choose(rows, count), now);
    const marks = items.map(({ work: { event_key, ticket, number }, logged }) => ({
      event_key,
      ticket,
      number,
      headers: logged,
    }));
    const pauseMs = rate_limit ? (items.length * SECOND) / rate_limit : 0;
    const marked = await this.database.run<Pick<WorkRow, 'event_key'>>(MARK_PULLED, [
      key,
      lane.turn,
      pauseMs,
      JSON.stringify(marks),
      new Date(now),
    ]);
    const taken = new Set(marked.map(({ event_key }) => event_key));
    return taken.size || !items.length
      ? items.filter(({ work }) => taken.has(work.event_key)).map(({ item }) => item)
      : 'again';
  }

  private async sign(
    endpoint: Endpoint,
    works: WorkRow[],
    now: number,
  ): Promise<{ work: WorkRow; item: PulledView; logged: string }[]> {
    const messages = await Promise.all(works.map((work) => this.messages.load(work)));
    return works.flatMap((work, index) => {
      const message = messages[index];
      if (!message) return [];
      const { headers, signatures } = endpoint.headersOf(message, work.number, now);
      return {
        work,
        logged: endpoint.linesOf(signatures.headers),
        item: {
          delivery_id: deliveryIdOf(work),
          headers: parseHeaderLines('', headers),
          body: message.body.toString(),
        },
      };
    });
  }

  private async pullable(keys: SubscriptionKey[]): Promise<boolean[]> {
    const rows = await this.database.run<{ key: SubscriptionKey }>(PULLABLE, [[...new Set(keys)]]);
    const pullable = new Set(rows.map(({ key }) => key));
    return keys.map((key) => pullable.has(key));
  }
}
