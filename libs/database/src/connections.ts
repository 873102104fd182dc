import { SECOND, type Logger } from '@hookwright/common';
import type { Settings } from '@hookwright/config';
import pg from 'pg';

/** Short enough that a frozen database is a 503 within five seconds. */
export const QUERY_TIMEOUT_MS = 4 * SECOND;

export interface PoolShape {
  max: number;
  timeoutMs: number;
  /** Planner settings for each of its sessions. */
  planner?: string;
}

// A 202 promises a durable commit, whatever the server's default is.
const DURABLE_COMMITS = `
  select set_config('synchronous_commit', 'on', false) where current_setting('synchronous_commit') = 'off'`;

export function poolConfig(settings: Settings, { max, timeoutMs, planner = '' }: PoolShape): pg.PoolConfig {
  const session = `set statement_timeout = ${timeoutMs}; set jit = off; ${planner}; ${DURABLE_COMMITS}`;
  return {
    connectionString: settings.databaseUrl,
    application_name: 'hookwright',
    max,
    connectionTimeoutMillis: timeoutMs - SECOND,
    idleTimeoutMillis: 60 * SECOND,
    keepAlive: true,
    query_timeout: timeoutMs,
    // In pipeline mode a timeout destroys the connection. Otherwise it would go back to the pool in mid-transaction.
    pipeline: true,
    // Behind a transaction pooler the session is somebody else's.
    // eslint-disable-next-line @typescript-eslint/no-misused-promises -- the pool awaits this hook
    onConnect: settings.databasePooling === 'session' ? (client) => client.query(session) : undefined,
  };
}

export const onIdleError =
  (logger: Logger) =>
  (err: Error): void =>
    logger.debug({ err }, 'an idle database connection was lost');

export const createPool = (settings: Settings, logger: Logger, shape: PoolShape): pg.Pool =>
  new pg.Pool(poolConfig(settings, shape)).on('error', onIdleError(logger));
