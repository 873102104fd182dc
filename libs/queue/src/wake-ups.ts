import { Batcher, Logger, Loop, SECOND, type SubscriptionKey } from '@hookwright/common';
import { Settings } from '@hookwright/config';
import { Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect, type Connection, type WakeUp } from './connection.js';

/** The worker in this process, if there is one. */
export interface WakeUpListener {
  /** Wakes a lane that this process already owns, which spares the trip through the queue. */
  wakeOwned(lane: SubscriptionKey): boolean;
  onJob(wakeUp: WakeUp): void;
}

const ANSWER_WITHIN_MS = 3 * SECOND;
/** Job ids repeat after this many, and BullMQ ignores an id that still waits, so jobs cannot pile up without workers. */
const MOST_JOBS = 1000;
const VERIFICATIONS = 'verifications';

async function withinDeadline(work: Promise<unknown>): Promise<void> {
  const deadline = new AbortController();
  const late = sleep(ANSWER_WITHIN_MS, null, deadline).then(() =>
    Promise.reject(new Error('the queue does not answer')),
  );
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
  private readonly sender = randomUUID();
  private sent = 0;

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
    await this.supervisor.stop();
    if (this.connection) await this.close(this.connection);
  }

  private send(key: string): void {
    if (this.connection) this.jobs.add(key).catch(this.noteError);
  }

  private async addJob(keys: string[]): Promise<void> {
    const lanes = new Set(keys);
    const verifications = lanes.delete(VERIFICATIONS) || undefined;
    const options = { jobId: `${this.sender}-${this.sent++ % MOST_JOBS}`, removeOnComplete: true, removeOnFail: true };
    if (this.connection)
      await withinDeadline(this.connection.queue.add('wake', { lanes: [...lanes], verifications }, options));
  }

  /** A queue that was made while its server was down stays broken, so one that fails a check is made anew. */
  private async supervise(): Promise<void> {
    const connection = this.connection ?? this.open();
    try {
      await withinDeadline(Promise.all([connection.queue.isPaused(), connection.worker?.waitUntilReady()]));
      this.connection = connection;
    } catch (error) {
      this.connection = undefined;
      void this.close(connection);
      throw error;
    }
  }

  private open(): Connection {
    const { listener } = this;
    const connection = connect(this.settings, listener && ((wakeUp) => listener.onJob(wakeUp)));
    connection.queue.on('error', this.noteError);
    connection.worker?.on('error', this.noteError);
    return connection;
  }

  private close({ queue, worker }: Connection): Promise<void> {
    return withinDeadline(Promise.all([queue.close(), worker?.close(true)])).catch(this.noteError);
  }

  private readonly noteError = (err: unknown): void => this.logger.debug({ err }, 'queue error');
}
