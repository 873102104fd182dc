import { SECOND } from '@hookwright/common';
import { createPostgresBackend, Queue, runMigrations, Worker, type JobsOptions } from 'bullmq';
import { Redis } from 'ioredis';
import pg from 'pg';

export type OnError = (error: unknown) => void;
type Processor = (job: { data: object }) => Promise<void>;

interface End {
  on(event: 'error', listener: OnError): unknown;
}

/** BullMQ's two ends. A process that sends nothing to receivers has no worker. */
export interface Ends {
  queue: End & {
    add(name: string, data: object, options: JobsOptions): Promise<unknown>;
    isPaused(): Promise<boolean>;
    close(): Promise<void>;
  };
  worker?: End & Pick<Worker, 'waitUntilReady' | 'close' | 'closing'>;
}

/** Owns the queue's sockets, because a BullMQ queue closes its own politely, which a server that is frozen never allows. */
export interface Backend {
  open(processor?: Processor): Promise<Ends>;
  close(): Promise<void>;
}

const NAME = 'hookwright-wake-ups';
// Nobody reads BullMQ's events.
const QUEUE_OPTIONS = { streams: { events: { maxLen: 100 } } };
// A lost job is made up for by the sweep, so BullMQ need not keep or rescue any.
const WORKER_OPTIONS = { concurrency: 4, maxStalledCount: 0, removeOnFail: { count: 0 } };
const QUERY_TIMEOUT_MS = 8 * SECOND;

export function onRedis(url: string, onError: OnError): Backend {
  const retryStrategy = (): number => SECOND / 2;
  const client = new Redis(url, { retryStrategy, enableOfflineQueue: false }).on('error', onError);
  return {
    open: (processor) =>
      Promise.resolve({
        queue: new Queue(NAME, { ...QUEUE_OPTIONS, connection: client }),
        worker: processor && new Worker(NAME, processor, { ...WORKER_OPTIONS, connection: { url, retryStrategy } }),
      }),
    close: () => Promise.resolve(client.disconnect()),
  };
}

// Statements, where BullMQ would use the start-up parameter `options`, which PgBouncer refuses.
const SESSION = `
  set search_path = bullmq; set synchronous_commit = off; set idle_in_transaction_session_timeout = ${QUERY_TIMEOUT_MS}`;

/** BullMQ needs a search path of its own, so it cannot share the application's pools. */
export function onPostgres(url: string, onError: OnError): Backend {
  const pool = new pg.Pool({
    connectionString: url,
    application_name: 'hookwright queue',
    max: 4,
    connectionTimeoutMillis: 3 * SECOND,
    keepAlive: true,
    query_timeout: QUERY_TIMEOUT_MS,
    // In pipeline mode a timeout destroys the connection.
    pipeline: true,
    // BullMQ borrows clients without listening for their errors, and an error that nobody hears ends the process.
    // eslint-disable-next-line @typescript-eslint/no-misused-promises -- the pool awaits this hook
    onConnect: (client) => client.on('error', onError).query(SESSION),
  }).on('error', onError);
  return {
    async open(processor) {
      const client = await pool.connect();
      await runMigrations(client).finally(() => client.release());
      return {
        queue: new Queue(NAME, { ...QUEUE_OPTIONS, connection: pool }, createPostgresBackend),
        worker:
          processor && new Worker(NAME, processor, { ...WORKER_OPTIONS, connection: pool }, createPostgresBackend),
      };
    },
    close: () => pool.end(),
  };
}
