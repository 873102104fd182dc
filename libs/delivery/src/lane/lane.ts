import { SECOND, type Logger, type SubscriptionKey } from '@hookwright/common';
import type { Endpoint } from '@hookwright/subscriptions';
import type { Courier, Tried } from '../courier.js';
import type { Endpoints } from '../endpoints.js';
import type { Fetched, LaneLedger } from '../lane-ledger.js';
import type { Membership } from '../membership.js';
import { verdictOf } from '../outcome.js';
import type { Recorder } from '../recorder.js';
import type { FetchRequest, LaneMode } from '../sql/fetch-work.js';
import { Feeder } from './feeder.js';
import type { Pace } from './pace.js';
import type { SlotRequest, Slots } from './slots.js';
import type { Turns } from './turns.js';
import { Stock, type Work } from './stock.js';

/** What all the lanes of a worker share. */
export interface LaneServices {
  ledger: LaneLedger;
  endpoints: Endpoints;
  courier: Courier;
  recorder: Recorder;
  membership: Membership;
  slots: Slots;
  turns: Turns;
  logger: Logger;
}

/** How far ahead of its next start a lane fetches; also how often one that cannot start looks for changes. */
const LOOK_AHEAD_MS = 250;
const PAUSE_AFTER_ERROR_MS = SECOND / 2;

/** Sends one subscription's deliveries, for as long as this worker owns it. */
export class Lane {
  /** Set to finish what is in flight and start nothing more. */
  leaving = false;
  activeAt = Date.now();

  private readonly stock = new Stock();
  private readonly feeder: Feeder;
  private mode?: LaneMode;
  private endpoint?: Endpoint;
  private inFlight = 0;
  private backgroundInFlight = 0;
  private startedAt = 0;
  private woken = true;
  private fetching = false;
  private fetchedAt = 0;
  private pausedUntil = 0;
  private disabling = false;
  private timer?: NodeJS.Timeout;

  constructor(
    readonly key: SubscriptionKey,
    readonly pace: Pace,
    private readonly services: LaneServices,
  ) {
    this.feeder = new Feeder(key, pace, this.stock);
  }

  /** Nothing is in flight or unrecorded, so another worker could take over without repeating anything. */
  get isQuiet(): boolean {
    return !this.stock.held.size && !this.fetching && !this.disabling;
  }

  /** It has more to send than it can, to a receiver that answers. */
  get isBusy(): boolean {
    return (
      this.mode === 'send' && !this.pace.state.outage && Date.now() - this.startedAt < SECOND && this.stock.hasBacklog
    );
  }

  /** When it next has something to do. */
  get nextActionAt(): number {
    if (this.woken) return 0;
    if (this.mode !== 'send') return Infinity;
    return this.pace.state.recovering ? 0 : Math.max(this.feeder.nextFetchAt(), this.pace.state.notBefore);
  }

  wake(): void {
    this.woken = true;
    this.feeder.expectMore();
    this.pump();
  }

  /** Looks for new events that nobody announced. */
  poll(): void {
    if (!this.pace.down) this.stock.live.more = true;
    this.pump();
  }

  /** Starts whatever may start, and fetches if it is time to. Safe to call at any moment. */
  readonly pump = (): void => {
    const now = Date.now();
    if (this.leaving) return this.stock.clear();
    if (this.disabling || now < this.pausedUntil) return;
    this.stock.dropStale();
    if (this.mode === 'send') while (this.startOne(now));
    if (this.fetching) return;
    const mayHaveChanged = this.woken && (this.mode !== 'send' || now - this.fetchedAt > LOOK_AHEAD_MS);
    const toRecover = this.mode === 'send' && this.pace.state.recovering;
    if (mayHaveChanged || toRecover || (this.couldStartSoon(now) && now >= this.feeder.nextFetchAt()))
      void this.fetch();
  };

  private couldStartSoon(now: number): boolean {
    if (this.mode !== 'send' || this.pace.state.notBefore > now + LOOK_AHEAD_MS) return false;
    const hasRoom = this.inFlight < this.pace.window(now, this.endpoint!.row.max_concurrency);
    return hasRoom || (!this.pace.state.outage && now - this.startedAt < LOOK_AHEAD_MS);
  }

  private startOne(now: number): boolean {
    const { pace, stock, services } = this;
    const { max_concurrency, rate_limit, tenant_key } = this.endpoint!.row;
    const window = pace.window(now, max_concurrency);
    if (this.inFlight >= window) return false;
    // Retries that hang must not take the last place from new events.
    const shelf = stock.nextShelf(!pace.failedRecently(now) || this.backgroundInFlight < Math.max(1, window - 1));
    if (!shelf || !services.membership.isCurrent) return false;
    if (now < pace.state.notBefore) return this.pumpIn(pace.state.notBefore - now);
    if (this.inFlight && !services.turns.allows(this.pump)) return false;
    const slot = {
      tenant: tenant_key,
      bytes: shelf.items[0]!.size,
      standing: pace.standing(now),
      first: !this.inFlight,
    };
    if (!services.slots.take(slot, this.pump)) return false;
    pace.started(now, rate_limit);
    this.activeAt = this.startedAt = now;
    void this.deliver(stock.take(shelf), this.endpoint!, slot);
    return true;
  }

  /** Longer waits are left to the dispatcher's tick. */
  private pumpIn(ms: number): false {
    if (ms < LOOK_AHEAD_MS) {
      this.timer ??= setTimeout(() => {
        this.timer = undefined;
        this.pump();
      }, ms);
    }
    return false;
  }

  private async deliver(work: Work, endpoint: Endpoint, slot: SlotRequest): Promise<void> {
    const { courier, recorder, slots } = this.services;
    this.inFlight++;
    this.backgroundInFlight += Number(work.background);
    const tried = await courier.attempt(endpoint, work).catch((error: unknown) => this.stumble(error));
    this.inFlight--;
    this.backgroundInFlight -= Number(work.background);
    if (tried && endpoint.row.epoch === this.pace.state.epoch) this.learnFrom(tried, work, endpoint);
    slots.free(slot);
    this.pump();
    if (tried) await recorder.record(tried.outcome, work.in_order);
    this.stock.held.delete(work.event_key);
    this.activeAt = Date.now();
    if (tried?.outcome.retry_in_ms !== undefined) this.feeder.expectRetryAt(this.activeAt + tried.outcome.retry_in_ms);
    // Each of these may have hidden a row from the last fetch: itself, a second resend, or the next of its key.
    if (!tried || work.ticket !== '0' || work.in_order || this.mode === 'retire') this.wake();
  }

  private learnFrom({ outcome, retryAfterMs }: Tried, work: Work, endpoint: Endpoint): void {
    const { pace } = this;
    const now = Date.now();
    const verdict = verdictOf(outcome);
    const wasDown = pace.down;
    const seen = {
      verdict,
      status: outcome.status_code,
      retryAfterMs,
      startedAt: outcome.started_ms,
      firstTry: !work.tries,
      eventKey: work.event_key,
    };
    pace.observe(seen, now);
    if (verdict === 'unresponsive' && !work.tries && !wasDown) this.feeder.noteChoking(now);
    if (pace.down !== wasDown) {
      this.stock.clear();
      this.feeder.expectMore();
    }
    const disabling = !this.disabling && this.services.courier.disableIfDue(endpoint, outcome, pace);
    if (disabling) void this.pauseFor(disabling);
  }

  private async pauseFor(disabling: Promise<void>): Promise<void> {
    this.disabling = true;
    await disabling.catch((error: unknown) => this.stumble(error));
    this.disabling = false;
    this.stock.clear();
    this.mode = undefined;
    this.wake();
  }

  private async fetch(): Promise<void> {
    this.fetching = true;
    try {
      const fetched = await this.services.ledger.fetch(() => this.request());
      await this.receive(fetched);
    } catch (error) {
      this.stumble(error);
    }
    this.fetching = false;
    this.pump();
  }

  /** Called as the statement is sent, so that it covers every wake-up until then. */
  private request(): FetchRequest {
    const now = (this.fetchedAt = Date.now());
    this.woken = false;
    if (this.mode === 'send' && !this.couldStartSoon(now)) return this.feeder.confirmation();
    return this.feeder.request(now, this.endpoint ? this.services.courier.spanOf(this.endpoint) : Infinity);
  }

  private async receive({ request, sentAt, lane, rows }: Fetched): Promise<void> {
    const { ledger, endpoints } = this.services;
    const changed = this.mode !== 'send' || lane?.lane_version !== this.endpoint?.row.version;
    if (changed) this.stock.clear();
    if (!lane) this.leaving = true;
    // Until the subscription's new version is here, nothing starts.
    this.mode = lane?.mode === 'send' && changed ? undefined : lane?.mode;
    if (this.mode === 'retire' && (await ledger.retire(this.key, [...this.stock.held]))) this.woken = true;
    if (lane?.mode !== 'send') return;

    if (changed) {
      this.endpoint = await endpoints.get(this.key, lane.lane_version);
      if (this.endpoint?.row.version !== lane.lane_version) return this.wake();
      const wasDown = this.pace.down;
      this.pace.enterEpoch(this.endpoint.row.epoch);
      this.mode = 'send';
      if (wasDown) this.feeder.expectMore();
    }
    this.feeder.receive(request, rows, lane.next_due_ms, sentAt);
    const blocked = rows.filter((row) => row.blocked).map((row) => row.event_key);
    if (blocked.length) {
      this.pump();
      await ledger.park(this.key, blocked);
      this.feeder.expectMore();
    }
    if (this.pace.state.recovering) {
      this.pace.state.recovering = await ledger.bringForward(this.key);
      this.pace.unsaved = true;
      this.feeder.expectMore();
    }
  }

  private stumble(err: unknown): undefined {
    this.services.logger.debug({ err, lane: this.key }, 'a lane stumbled, and will go on');
    this.pausedUntil = Date.now() + PAUSE_AFTER_ERROR_MS;
    this.woken = true;
    this.feeder.expectMore();
  }
}
