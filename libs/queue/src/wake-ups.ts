import { Batcher, Logger, Loop, SECOND, type SubscriptionKey } from '@hookwright/common';
import { Settings } from '@hookwright/config';
import { Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import { Connection, type WakeUp } from './connection.js';

/** The worker in this process, if there is one. */
export interface WakeUpListener {
  /** Wakes a lane that this process already owns, which spares the trip through the queue. */
  wakeOwned(lane: SubscriptionKey): boolean;
  onJob(wakeUp: WakeUp): void;
}

const ANSWER_WITHIN_MS = 3 * SECOND;
/** A queue that does not answer holds nothing worth waiting for. */
const CLOSE_WITHIN_MS = SECOND;
const VERIFICATIONS = 'verifications';

async function withinDeadline(work: Promise<unknown>, ms = ANSWER_WITHIN_MS): Promise<void> {
  const deadline = new AbortController();
  const late = sleep(ms, null, deadline).then(() => Promise.reject(new Error('the queue does not answer')));
  await Promise.race([work, late]).finally(() => deadline.abort());
}

/** Tells workers where there is work. It is only a hint: nobody waits for it, and losing one costs a second. */
@Injectable()
export class WakeUps implements OnApplicationBootstrap, OnApplicationShutdown {
  private connection?: Connection;
  private listener?: WakeUpListener;
  private readonly supervisor: Loop;
  private readonly jobs = new Batcher<string>({
    capacity: 1000,
    mostWaiting: 10_000,
    run: (keys) => this.addJob(keys),
  });

  constructor(
    private readonly settings: Settings,
    private readonly logger: Logger,
  ) {
    this.supervisor = new Loop('queue connection', 2 * SECOND, () => this.supervise(), logger);
  }

  get state(): { backend: 'redis' | 'postgres'; up: boolean } {
    return { backend: this.settings.redisUrl ? 'redis' : 'postgres', up: this.connection !== undefined };
  }

  /** Call before the application starts. */
  listen(listener: WakeUpListener): void {
    this.listener = listener;
  }

  lane(key: SubscriptionKey): void {
    if (!this.listener?.wakeOwned(key)) this.send(key);
  }

  verifications(): void {
    this.send(VERIFICATIONS);
  }

  onApplicationBootstrap(): void {
    this.supervisor.start();
  }

  async onApplicationShutdown(): Promise<void> {
    const closed = this.supervisor.stop().then(() => this.connection?.close());
    await withinDeadline(closed, CLOSE_WITHIN_MS).catch(this.noteError);
  }

  private send(key: string): void {
    if (this.connection) this.jobs.add(key).catch(this.noteError);
  }

  private async addJob(keys: string[]): Promise<void> {
    const lanes = new Set(keys);
    const verifications = lanes.delete(VERIFICATIONS) || undefined;
    if (this.connection) await withinDeadline(this.connection.add({ lanes: [...lanes], verifications }));
  }

  /** A queue that was made while its server was down stays broken, so one that fails a check is made anew. */
  private async supervise(): Promise<void> {
    const { listener } = this;
    const connection =
      this.connection ??
      new Connection(this.settings, this.noteError, listener && ((wakeUp) => listener.onJob(wakeUp)));
    try {
      await withinDeadline(connection.check());
      this.connection = connection;
    } catch (error) {
      this.connection = undefined;
      connection.close().catch(this.noteError);
      throw error;
    }
  }

  private readonly noteError = (err: unknown): void => this.logger.debug({ err }, 'queue error');
}
