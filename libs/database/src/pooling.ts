import { SettingError, type Settings } from '@hookwright/config';
import pg from 'pg';
import { QUERY_TIMEOUT_MS } from './connections.js';

const ROUNDS = 5;

/** Whether two connections of ours keep one session each. Behind a transaction pooler they share or swap them. */
async function keepsSessions(url: string): Promise<boolean> {
  const config = { connectionString: url, connectionTimeoutMillis: QUERY_TIMEOUT_MS, query_timeout: QUERY_TIMEOUT_MS };
  const clients = [new pg.Client(config), new pg.Client(config)];
  const sessions = new Set<number>();
  try {
    // A lost connection also fails its query, which reports it.
    await Promise.all(clients.map((client) => client.on('error', () => {}).connect()));
    for (let round = 0; round < ROUNDS; round++) {
      for (const client of clients)
        sessions.add((await client.query<{ pid: number }>('select pg_backend_pid() as pid')).rows[0]!.pid);
      if (sessions.size !== clients.length) return false;
    }
    return true;
  } finally {
    await Promise.all(clients.map((client) => client.end()));
  }
}

/** Otherwise prepared statements would fail at random, and session settings would land on other programs' queries. */
export async function checkPooling({ databaseUrl, databasePooling }: Settings): Promise<void> {
  if (databasePooling === 'transaction' || (await keepsSessions(databaseUrl))) return;
  throw new SettingError('DATABASE_POOLING', 'must be "transaction": the database is behind a transaction pooler');
}
