import { SECOND, type SubscriptionKey } from '@hookwright/common';
import type { Settings } from '@hookwright/config';
import { createPostgresBackend, Queue, Worker, type Job, type JobsOptions } from 'bullmq';

/** A job says only where to look. What there is to do stands in PostgreSQL. */
export interface WakeUp {
  lanes?: SubscriptionKey[];
  verifications?: true;
}

interface Closable {
  on(event: 'error', listener: (error: Error) => void): unknown;
  waitUntilReady(): Promise<unknown>;
}

/** BullMQ's two ends, on whichever backend is configured. */
export interface Connection {
  queue: Closable & {
    add(name: string, data: WakeUp, options: JobsOptions): Promise<unknown>;
    isPaused(): Promise<boolean>;
    close(): Promise<void>;
  };
  worker?: Closable & { close(force: boolean): Promise<void> };
}

const NAME = 'hookwright-wake-ups';

// A lost job is made up for by the sweep, so BullMQ need not keep or rescue any.
const WORKER_OPTIONS = { concurrency: 4, maxStalledCount: 0, runRetryDelay: SECOND, removeOnFail: { count: 0 } };

export function connect(settings: Settings, onWakeUp?: (wakeUp: WakeUp) => void): Connection {
  const processor = onWakeUp && ((job: Pick<Job<WakeUp>, 'data'>) => Promise.resolve(onWakeUp(job.data)));
  if (settings.redisUrl) {
    const connection = { url: settings.redisUrl, retryStrategy: () => SECOND / 2 };
    return {
      queue: new Queue<WakeUp>(NAME, { connection: { ...connection, enableOfflineQueue: false } }),
      worker: processor && new Worker<WakeUp>(NAME, processor, { ...WORKER_OPTIONS, connection }),
    };
  }
  // BullMQ sets the search path of its connections, so it cannot share the application's pools.
  const connection = {
    connectionString: settings.databaseUrl,
    application_name: 'hookwright queue',
    options: '-c synchronous_commit=off',
    connectionTimeoutMillis: 3 * SECOND,
    max: 2,
    migrate: true,
  };
  return {
    queue: new Queue(NAME, { connection }, createPostgresBackend),
    worker: processor && new Worker(NAME, processor, { ...WORKER_OPTIONS, connection }, createPostgresBackend),
  };
}
