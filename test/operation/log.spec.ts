import { keyOf } from '@hookwright/common';
import { startReceiver } from '../support/receiver.js';
import { seed } from '../support/seed.js';
import { eventIdsOf, sharedServer, subscriber, untilCount } from './rig.js';

const shared = sharedServer();

describe('filters', () => {
  const all: Record<string, any[]> = {};
  let subscriptionIds: string[];

  beforeAll(async () => {
    const { url } = await startReceiver();
    const mix = { dead: 20, skipped: 10, cancelled: 10, retrying: 20 };
    ({ subscriptionIds } = await seed(shared.database, { url, tenants: 2, subscriptions: 6, events: 80, mix }));
    for (const list of ['events', 'deliveries', 'dead-letters']) all[list] = await shared.api.all(`/${list}`);
  });

  const subsets = (filters: string[][]): string[][][] =>
    filters.reduce<string[][][]>((sets, filter) => [...sets, ...sets.map((set) => [...set, filter])], [[]]);

  /** Every combination of the sample's values gives what filtering the whole list gives, across pages. */
  async function checkFilters(list: string, sample: any, fields: string[]) {
    const range = [
      ['since', sample.created_at],
      ['until', new Date(Date.parse(sample.created_at) + 2 * 86_400_000).toISOString()],
    ];
    const passes = (item: any, [name, value]: string[]) =>
      name === 'since' ? item.created_at >= value : name === 'until' ? item.created_at < value : item[name] === value;
    for (const set of subsets(fields.map((field) => [field, sample[field]]))) {
      const filters = set.length % 2 ? set : [...set, ...range];
      const query = new URLSearchParams(filters as [string, string][]).toString();
      const expected = all[list].filter((item) => filters.every((filter) => passes(item, filter)));
      expect({ query, items: await shared.api.all(`/${list}?${query}`, 17) }).toEqual({ query, items: expected });
    }
  }

  test('lists are whole, and newest first', () => {
    expect(all.events.map(({ event_id }) => event_id)).toEqual(Array.from({ length: 80 }, (_, n) => `seed_${n}`));
    expect(new Set(all.deliveries.map(({ id }) => id)).size).toBe(240);
    expect(all['dead-letters'].map(({ delivery_id }) => delivery_id).sort()).toEqual(
      all.deliveries.flatMap(({ id, status }) => (status === 'dead' ? id : [])).sort(),
    );
  });

  test('of events', () => checkFilters('events', all.events[40], ['tenant_id', 'event_type', 'event_id']));

  test.each(['pending', 'succeeded', 'dead', 'skipped', 'cancelled'])('of %s deliveries', (status) => {
    const sample = all.deliveries.findLast((delivery) => delivery.status === status);
    return checkFilters('deliveries', sample, ['tenant_id', 'subscription_id', 'event_id', 'event_type', 'status']);
  });

  test('of dead letters', () => {
    const fields = ['tenant_id', 'subscription_id', 'event_id', 'event_type', 'reason'];
    return checkFilters('dead-letters', all['dead-letters'][20], fields);
  });

  test('a filter that names nothing gives nothing', async () => {
    const paths = [
      '/events?tenant_id=nobody',
      '/dead-letters?reason=expired',
      '/deliveries?event_type=no.such.v99999999999',
    ];
    for (const status of ['', '&status=pending', '&status=dead'])
      paths.push(`/deliveries?tenant_id=seed-1&subscription_id=${subscriptionIds[0]}${status}`);
    for (const path of paths) expect(await shared.api.get(path)).toEqual({ items: [], next_cursor: null });
  });

  test.each([
    ['/deliveries?status=lost', 'status'],
    ['/deliveries?cursor=abc', 'cursor'],
    ['/deliveries?limit=251', 'limit'],
    ['/events?since=yesterday', 'since'],
    ['/events?event_id=%00', 'event_id'],
    ['/dead-letters?reason=old', 'reason'],
    ['/audit-log?action=%00', 'action'],
  ])('%s is refused', async (path, field) => {
    expect(await shared.api.call('GET', path)).toMatchObject({ status: 422, body: { errors: [{ field }] } });
  });
});

test('250 events of one batch, paged by 7, come once each', async () => {
  const { api } = shared;
  const { tenant } = await subscriber(api, undefined, { paused: true });
  const ids = (await api.publishMany(tenant, 250)).sort();
  for (const list of ['/events?', '/deliveries?', '/deliveries?status=pending&'])
    expect(eventIdsOf(await api.all(`${list}tenant_id=${tenant}`, 7))).toEqual(ids);
});

test("a subscription's successes are all listed, from tallies, minutes, hours or after their stats are gone", async () => {
  const { api, database } = shared;
  const { tenant, id } = await subscriber(api);
  await api.publishMany(tenant, 3);
  await untilCount(api, `/deliveries?tenant_id=${tenant}&status=succeeded`, 3);
  expect(await api.all(`/deliveries?subscription_id=${id}&status=succeeded`)).toHaveLength(3);

  const { url } = await startReceiver();
  for (const days of [1, 5, 6]) {
    const name = `aged${days}`;
    const ages = { newestDaysAgo: days, oldestDaysAgo: days + 0.1 };
    const [aged] = (await seed(database, { url, name, events: 5, mix: { dead: 0 }, ...ages })).subscriptionIds;
    if (days === 6)
      await database.query('delete from stats where subscription_key = $1', [keyOf('subscription', aged)]);
    expect(await api.all(`/deliveries?subscription_id=${aged}&status=succeeded`)).toHaveLength(5);
  }
});

test('a delivery is found under the versioned type that it was sent as', async () => {
  const { api } = shared;
  const { tenant, id: base } = await subscriber(api);
  const { id: second } = await subscriber(api, undefined, { tenant_id: tenant, events: ['task.created.v2'] });
  await api.publish(tenant, {}, { versions: { v2: {} } });
  const sentAs = async (type: string) =>
    (await api.all(`/deliveries?tenant_id=${tenant}&event_type=${type}`)).map((item) => item.subscription_id);
  expect(await sentAs('task.created.v2')).toEqual([second]);
  expect(await sentAs('task.created')).toEqual([second, base]);
});

test('attempts show when and where it was sent and what came back; the delivery, what comes next', async () => {
  const { api } = shared;
  const { tenant, receiver } = await subscriber(
    api,
    (_, response) => void response.writeHead(500, { 'x-trace': 'abc' }).end('x'.repeat(5000)),
    { retry_schedule: [1, 3600], headers: { 'X-Token': 'a-private-token' } },
  );
  const delivery = await api.untilDelivery(await api.publish(tenant), { attempt_count: 2 });
  expect(delivery).toMatchObject({ status: 'pending', waiting_for: 'retry', last_status_code: 500 });
  expect(delivery.summary).toMatch(/500.* tried again/);
  expect(Date.parse(delivery.next_attempt_at) - Date.parse(delivery.last_attempt_at)).toBeGreaterThan(3_599_000);

  const [second, first] = await api.all(`/deliveries/${delivery.id}/attempts`, 1);
  expect(first).toMatchObject({ number: 1, trigger: 'initial' });
  expect(second).toMatchObject({
    ...{ number: 2, trigger: 'retry', address: '127.0.0.1', status_code: 500, error: { code: 'http_status' } },
    url: expect.stringContaining(receiver.url),
    response_headers: { 'x-trace': 'abc' },
    response_body: 'x'.repeat(4096),
    request_headers: { 'x-token': '********', 'webhook-timestamp': receiver.requests[1].headers['webhook-timestamp'] },
  });
  const sent = Object.entries(receiver.requests[1].headers).filter(([name]) => /webhook|user-agent/.test(name));
  expect(second.request_headers).toMatchObject(Object.fromEntries(sent));
  expect(await api.all(`/deliveries/${delivery.id}/attempts?since=${second.started_at}`)).toEqual([second]);
  expect((await api.call('GET', `/deliveries/${delivery.id}/body`)).text).toBe(receiver.requests[0].body.toString());
});

test('an event shows its payload byte for byte, and needs the tenant only if two used its id', async () => {
  const { api } = shared;
  const [one, other] = [await subscriber(api), await subscriber(api)];
  const data = '{"z":1,"10":2,"id":9007199254740993,"p":1.10,"a":"x\\u0000y\\ud800","n":"Zoë 😀"}';
  await api.post('/events', `{"tenant_id":"${one.tenant}","event_id":"same","event_type":"a","data":${data}}`);
  expect((await api.call('GET', '/events/same')).text).toContain(`"data":${data}}`);

  await api.publish(other.tenant, {}, { event_id: 'same' });
  expect(await api.call('GET', '/events/same')).toMatchObject({ status: 409, body: { code: 'ambiguous_event_id' } });
  expect(await api.get(`/events/same?tenant_id=${one.tenant}`)).toMatchObject({
    deliveries: [{ subscription_id: one.id }],
  });
  await untilCount(api, '/deliveries?event_id=same&status=succeeded', 2);
});
