import pg from 'pg';
import type { Api } from '../support/api.js';
import {
  cleanUp,
  install,
  newTenant,
  type Installation,
  type Server,
  type SettingsOfTest,
} from '../support/hookwright.js';
import type { TestDatabase } from '../support/postgres.js';
import { startReceiver, type Behaviour, type Receiver } from '../support/receiver.js';
import { until } from '../support/until.js';

export const LONG_AGO = '2020-01-01T00:00:00Z';

/** One server for all the tests of a file. */
export function sharedServer(settings: SettingsOfTest = {}) {
  const shared = {} as { installation: Installation; database: TestDatabase; server: Server; api: Api };
  beforeAll(async () => {
    const installation = await install();
    const server = await installation.serve(settings);
    Object.assign(shared, { installation, database: installation.database, server, api: server.api });
  });
  afterAll(cleanUp);
  return shared;
}

/** A subscription with a receiver of its own, and a new tenant unless `fields` name one. */
export async function subscriber(api: Api, behaviour?: Behaviour, fields: Record<string, unknown> = {}) {
  const tenant = (fields.tenant_id as string | undefined) ?? newTenant();
  const receiver = await startReceiver(behaviour);
  const { id, secret } = await api.subscribe(tenant, receiver.url, fields);
  return { tenant, receiver, id: id as string, secret: secret as string, path: `/webhook-subscriptions/${id}` };
}

/** Waits until the list at `path` has exactly so many items, and gives them. */
export function untilCount(api: Api, path: string, count: number, ms?: number) {
  const probe = async () => {
    const items = await api.all(path);
    expect(items.length).toBe(count);
    return items;
  };
  return until(`${count} items at ${path}`, probe, ms);
}

export const idsAt = (receiver: Receiver) => receiver.requests.map(({ id }) => id).sort();
export const eventIdsOf = (items: any[]) => items.map(({ event_id }) => event_id as string).sort();

export async function countRows(database: TestDatabase, from: string) {
  return (await database.query(`select count(*)::int from ${from}`))[0].count as number;
}

/** Holds what `statement` locks until the function that this gives is called. */
export async function holdLocks(database: TestDatabase, statement: string) {
  const client = new pg.Client(database.url).on('error', () => {});
  await client.connect();
  await client.query(`begin; ${statement}`);
  return () => client.end();
}

export const untilBlocked = (database: TestDatabase, statement: string) =>
  until(`${statement} to wait for a lock`, () =>
    countRows(database, `pg_stat_activity where wait_event_type = 'Lock' and query ilike '%${statement}%'`),
  );

/** A dump shows payloads in hex. */
export async function dumpHolds(database: TestDatabase, marker: string) {
  const dump = await database.dump();
  return dump.includes(marker) || dump.includes(Buffer.from(marker).toString('hex'));
}

export const scrape = (server: Server, key = server.api.key) =>
  fetch(`${server.url}/metrics`, { headers: { authorization: `Bearer ${key}` } });

/** The samples of a scrape, by name and labels. */
export async function samplesOf(server: Server) {
  const lines = (await (await scrape(server)).text()).matchAll(/^(\w.*) (\S+)$/gm);
  return Object.fromEntries([...lines].map(([, name, value]) => [name, Number(value)]));
}
