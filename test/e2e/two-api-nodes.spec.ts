import type { Api } from '../support/api.js';
import { aSecondLater, refusalOf } from '../support/expectations.js';
import { cleanUp, install, newTenant } from '../support/hookwright.js';
import type { TestDatabase } from '../support/postgres.js';
import { subscribed } from '../support/subscribed.js';

let api: Api;
let nodes: Api[];
let database: TestDatabase;

beforeAll(async () => {
  const installation = await install();
  const servers = await Promise.all([installation.serve(), installation.serve({}, '--role', 'api')]);
  nodes = servers.map((server) => server.api);
  [api] = nodes;
  ({ database } = installation);
});
afterAll(cleanUp);

const eventOf = (tenant_id: string, event_id?: string, data: unknown = 1) => ({
  tenant_id,
  event_type: 'a',
  event_id,
  data,
});
const storedIds = async (tenant: string) =>
  (await api.all(`/events?tenant_id=${tenant}`)).map(({ event_id }) => event_id).sort();
const CONFLICT = { status: 409, body: { code: 'event_conflict' } };

test('an id that comes again is a duplicate, or a conflict if the event differs', async () => {
  const { tenant } = await subscribed(api);
  const event = eventOf(tenant, 'order:1');
  expect(await api.post('/events', event)).toEqual({ event_id: 'order:1', duplicate: false, deliveries: 1 });
  expect(await nodes[1].call('POST', '/events', event)).toMatchObject({
    status: 202,
    body: { duplicate: true, deliveries: 1 },
  });
  for (const change of [{ data: 2 }, { event_type: 'b' }])
    expect(await api.call('POST', '/events', { ...event, ...change })).toMatchObject(CONFLICT);
  expect(await api.all(`/deliveries?tenant_id=${tenant}`)).toHaveLength(1);
  expect(await api.post('/events', eventOf(newTenant(), 'order:1', 2))).toMatchObject({ duplicate: false });
});

test('an Idempotency-Key does the same, for one event or a batch', async () => {
  const tenant = newTenant();
  const send = (path: string, key: string, body: object) => api.call('POST', path, body, { 'idempotency-key': key });
  const first = await send('/events', 'any text / at all', eventOf(tenant));
  expect((await send('/events', 'any text / at all', eventOf(tenant))).body).toEqual({
    ...first.body,
    duplicate: true,
  });
  expect(await send('/events', 'any text / at all', eventOf(tenant, undefined, 2))).toMatchObject(CONFLICT);
  expect(await send('/events', '', eventOf(tenant))).toMatchObject(refusalOf('Idempotency-Key'));

  const batch = { events: [eventOf(tenant), eventOf(tenant)] };
  const { results } = (await send('/events/batch', 'batch', batch)).body;
  expect((await send('/events/batch', 'batch', batch)).body.results).toEqual(
    results.map((result: any) => ({ ...result, duplicate: true })),
  );
  expect(await storedIds(tenant)).toHaveLength(3);
});

test('a batch answers in order, and one conflict stores none of it', async () => {
  const tenant = newTenant();
  await api.post('/events', eventOf(tenant, 'old'));
  for (const clash of [eventOf(tenant, 'old', 2), eventOf(tenant, 'lost', 2)]) {
    const answer = await api.call('POST', '/events/batch', { events: [eventOf(tenant, 'lost'), clash] });
    expect(answer).toMatchObject({ status: 409, body: { errors: [{ field: 'events[1].event_id' }] } });
  }
  const { results } = await api.post('/events/batch', {
    events: ['z', 'old', 'b', 'z'].map((id) => eventOf(tenant, id)),
  });
  expect(results.map(({ event_id, duplicate }: any) => `${event_id} ${duplicate}`)).toEqual([
    'z false',
    'old true',
    'b false',
    'z true',
  ]);
  expect(await storedIds(tenant)).toEqual(['b', 'old', 'z']);
});

test('20 concurrent publishes of one id on two nodes make one event and one request', async () => {
  const { tenant, receiver, deliver } = await subscribed(api);
  const ids = ['a', 'b', 'c', 'd', 'e'];
  for (const id of ids) {
    const receipts = await Promise.all(
      Array.from({ length: 20 }, (_, n) => nodes[n % 2].post('/events', eventOf(tenant, id))),
    );
    expect(receipts.filter(({ duplicate }) => !duplicate)).toHaveLength(1);
    await receiver.untilEvent(id);
  }
  expect(await storedIds(tenant)).toEqual(ids);
  await deliver();
  expect(receiver.requests).toHaveLength(ids.length + 1);
});

test('two batches with the same ids in opposite order do not deadlock', async () => {
  for (let round = 0; round < 5; round++) {
    const tenant = newTenant();
    const events = Array.from({ length: 500 }, (_, n) => eventOf(tenant, `e${n}`));
    const answers = await Promise.all(
      [events, [...events].reverse()].map((events, n) => nodes[n].post('/events/batch', { events })),
    );
    expect(answers.flatMap(({ results }) => results).filter(({ duplicate }) => !duplicate)).toHaveLength(500);
    expect(answers[1].results[0].event_id).toBe('e499');
  }
  expect(await database.query('select sum(deadlocks)::int as deadlocks from pg_stat_database')).toEqual([
    { deadlocks: 0 },
  ]);
});

test('a request that the database refuses harms none that share its commit', async () => {
  const tenant = newTenant();
  await api.post('/events', eventOf(tenant, 'taken'));
  await database.query(`alter table events add check (event_id <> 'poison')`);
  const ids = Array.from({ length: 60 }, (_, n) => ({ 20: 'poison', 40: 'taken' })[n] ?? `good${n}`);
  const answers = await Promise.all(ids.map((id) => api.call('POST', '/events', eventOf(tenant, id, 2))));
  expect(ids.filter((_, n) => answers[n].status !== 202)).toEqual(['poison', 'taken']);
  expect(await storedIds(tenant)).toHaveLength(59);
});

test('a publish on another node sees each change of subscriptions at once', async () => {
  const { tenant, receiver, path } = await subscribed(api);
  const deliveries = async () => (await nodes[1].post('/events', eventOf(tenant))).deliveries;
  expect(await deliveries()).toBe(1);
  const second = await api.subscribe(tenant, `${receiver.url}/second`);
  expect(await deliveries()).toBe(2);
  await api.patch(path, { events: ['b'] });
  expect(await deliveries()).toBe(1);
  await api.delete(`/webhook-subscriptions/${second.id}`);
  expect(await deliveries()).toBe(0);
});

test('a key that is revoked on one node stops working on the other within a second', async () => {
  const { id, key } = await api.post('/api-keys', { name: 'billing', role: 'publisher' });
  const statusOn = async (node: Api) => (await node.withKey(key).call('POST', '/events', eventOf('acme'))).status;
  expect([await statusOn(nodes[0]), await statusOn(nodes[1])]).toEqual([202, 202]);
  await api.delete(`/api-keys/${id}`);
  expect(await statusOn(nodes[0])).toBe(401);
  await aSecondLater();
  expect(await statusOn(nodes[1])).toBe(401);
});
