import { backOff, pause } from '../client/waiting.js';
import { messageOf, notify, type Logger } from '../logger.js';
import { Poller } from '../poller.js';
import { describe, eventOf, type ReceivedEvent } from './event.js';
import type { Claim, Inbox, Outcome } from './inbox.js';

/** Throwing asks for a retry. `signal` aborts when its time is up, or when another process has taken the event over. */
export type Handler = (event: ReceivedEvent, run: { attempt: number; signal: AbortSignal }) => unknown;

export interface RunnerOptions {
  /** By event type, with `*` for all others. An event that has none is stored as `ignored`. */
  handlers: Record<string, Handler>;
  /** Called when an event has used up its retries and become `failed`. */
  onFailure?: (event: ReceivedEvent, error: unknown) => unknown;
  /** The waits between a handler's tries, in seconds. Default: 8 waits, from 5 s to 12 h. */
  retrySchedule?: readonly number[];
  /** Handlers that this process runs at once. Default: 10. */
  concurrency?: number;
  /** A handler that takes longer has failed. Default: 600. */
  handlerTimeoutSeconds?: number;
  /** How soon the events of a process that died are taken over. Default: 30. */
  leaseSeconds?: number;
}

const RETRY_SCHEDULE = [5, 30, 120, 600, 1800, 3600, 4 * 3600, 12 * 3600];
/** New events wake the runner; this finds retries, and what other processes stored. */
const POLL_MS = 500;
/** An event that keeps taking its process down must not do so for ever. */
const MOST_UNFINISHED = 5;

const rejectionOn = (signal: AbortSignal): Promise<never> =>
  new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason as Error)));

/** Runs the handlers of the inbox's due events. Any number of processes may do so. */
export class Runner {
  private readonly running = new Map<Claim, Promise<void>>();
  private readonly poller: Poller;
  private readonly leaseSeconds: number;

  constructor(
    private readonly inbox: Inbox,
    private readonly options: RunnerOptions,
    private readonly logger: Logger,
  ) {
    const { handlers, concurrency, handlerTimeoutSeconds, leaseSeconds } = options;
    if (!handlers || !Object.values(handlers).every((handler) => typeof handler === 'function'))
      throw new TypeError('handlers must map event types to functions.');
    // The bound keeps a time within what setTimeout can wait.
    for (const [name, value] of Object.entries({ concurrency, handlerTimeoutSeconds, leaseSeconds }))
      if (value !== undefined && !(value >= 1 && value <= 1e6))
        throw new TypeError(`${name} must be from 1 to 1,000,000.`);
    if (options.retrySchedule?.some((wait) => !(wait >= 0 && wait <= 1e9)))
      throw new TypeError('retrySchedule must be a list of waits in seconds.');
    this.leaseSeconds = leaseSeconds ?? 30;
    this.poller = new Poller({
      step: (stopping) => this.fill(stopping).then(() => false),
      idleMs: POLL_MS,
      onError: (error) => logger.error(`The inbox could not be read: ${messageOf(error)}`),
    });
  }

  start(): void {
    this.poller.start();
  }

  wake(): void {
    this.poller.wake();
  }

  async stop(): Promise<void> {
    await this.poller.stop();
    await Promise.all(this.running.values());
  }

  async drain(): Promise<void> {
    for (await this.fill(); this.running.size; await this.fill()) await Promise.race(this.running.values());
  }

  private async fill(stopping?: AbortSignal): Promise<void> {
    const room = Math.floor(this.options.concurrency ?? 10) - this.running.size;
    if (room <= 0) return;
    for (const claim of await this.inbox.claim(room, this.leaseSeconds, [...this.running.keys()])) {
      const run = this.run(claim, stopping)
        .catch((error) => this.logger.error(`${describe(claim)} will be run again: ${messageOf(error)}`))
        .finally(() => {
          this.running.delete(claim);
          this.wake();
        });
      this.running.set(claim, run);
    }
  }

  private async run(claim: Claim, stopping?: AbortSignal): Promise<void> {
    const event = eventOf(claim);
    let outcome: Outcome;
    let cause: unknown;
    try {
      outcome = { status: await this.handle(claim, event) };
    } catch (error) {
      cause = error;
      const schedule = claim.unfinished > MOST_UNFINISHED ? [] : (this.options.retrySchedule ?? RETRY_SCHEDULE);
      const waitSeconds = schedule[claim.failures];
      outcome = { status: waitSeconds === undefined ? 'failed' : 'pending', error: messageOf(error), waitSeconds };
    }
    if (!(await this.record(claim, outcome, stopping))) return;
    if (outcome.status === 'pending')
      this.logger.warn(`${describe(claim)} will be tried again in ${outcome.waitSeconds} s: ${outcome.error}`);
    if (outcome.status !== 'failed') return;
    this.logger.error(`${describe(claim)} has failed: ${outcome.error}`);
    await notify(this.logger, 'onFailure', () => this.options.onFailure?.(event, cause));
  }

  private async handle(claim: Claim, event: ReceivedEvent): Promise<'done' | 'ignored'> {
    const { handlers, handlerTimeoutSeconds = 600 } = this.options;
    const handler = handlers[Object.hasOwn(handlers, event.event_type) ? event.event_type : '*'];
    if (!handler) return 'ignored';
    if (claim.unfinished > MOST_UNFINISHED)
      throw new Error(`The process ended during each of ${MOST_UNFINISHED} runs.`);

    const controller = new AbortController();
    const { signal } = controller;
    const renew = async (): Promise<void> => {
      // A database that is away is reported by the poller.
      const held = await this.inbox.renew(claim, this.leaseSeconds).catch(() => true);
      if (!held && !ended) controller.abort(new Error('Another process has taken the event over.'));
    };
    let ended = false;
    const heartbeat = setInterval(() => void renew(), (this.leaseSeconds * 1000) / 3);
    const deadline = setTimeout(
      () => controller.abort(new Error(`The handler took more than ${handlerTimeoutSeconds} s.`)),
      handlerTimeoutSeconds * 1000,
    );
    try {
      await Promise.race([rejectionOn(signal), handler(event, { attempt: claim.attempts, signal })]);
      return 'done';
    } finally {
      ended = true;
      clearInterval(heartbeat);
      clearTimeout(deadline);
    }
  }

  /** Outlasts an outage of the database, since a success that is not recorded is run again. */
  private async record(claim: Claim, outcome: Outcome, stopping?: AbortSignal): Promise<boolean> {
    for (let failures = 1; ; failures++) {
      try {
        return await this.inbox.finish(claim, outcome);
      } catch (error) {
        if (!stopping || stopping.aborted) throw error;
        this.logger.error(`The outcome of ${describe(claim)} is not recorded yet: ${messageOf(error)}`);
        await pause(Math.min(backOff(failures), 1000), stopping);
      }
    }
  }
}
