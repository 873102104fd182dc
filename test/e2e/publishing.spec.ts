import type { Api } from '../support/api.js';
import { refusalOf } from '../support/expectations.js';
import { cleanUp, install, newTenant } from '../support/hookwright.js';
import { subscribed } from '../support/subscribed.js';

let api: Api;

beforeAll(async () => {
  ({ api } = await (await install()).serve());
});
afterAll(cleanUp);

const MIB = 1024 * 1024;
const eventOf = (tenant_id: unknown, fields: object = {}) => ({
  tenant_id,
  event_type: 'task.created',
  data: {},
  ...fields,
});
const textOf = (tenant: string, data: string) => `{"tenant_id":"${tenant}","event_type":"a","data":${data}}`;
const ofSize = (tenant: string, bytes: number) =>
  textOf(tenant, `"${'x'.repeat(bytes - textOf(tenant, '""').length)}"`);
const publish = (body: unknown) => api.call('POST', '/events', body);
const publishBatch = (body: unknown) => api.call('POST', '/events/batch', body);
const stored = (tenant: string) => api.all(`/events?tenant_id=${tenant}`);

describe('the payload', () => {
  test('has the same bytes on the first try, a retry, a replay and in the API', async () => {
    const data = String.raw`{"z":1,"10":2,"id":9007199254740993,"p":1.10,"a":"x\u0000y\ud800","n":"Zoë 😀"}`;
    const { tenant, receiver } = await subscribed(api, { retry_schedule: [1] });
    receiver.behaviour = () => (receiver.requests.length < 3 ? 500 : 200);
    const { event_id } = await api.post('/events', textOf(tenant, data));
    const { id } = await api.untilDelivery(event_id, { status: 'dead' });
    await api.post(`/dead-letters/${(await api.all(`/dead-letters?tenant_id=${tenant}`))[0].id}/replay`);

    const bodies = (await receiver.untilRequests(3)).map(({ body }) => body.toString());
    expect(bodies[0]).toContain(`"data":${data}}`);
    expect(bodies).toEqual(Array(3).fill((await api.call('GET', `/deliveries/${id}/body`)).text));
    expect((await api.call('GET', `/events/${event_id}`)).text).toContain(`"data":${data}`);
  });

  test('may be any JSON value, alone or in a batch', async () => {
    const values = [
      'null',
      'false',
      '-0.0',
      '1e999',
      '""',
      '"}\\"],"',
      '[ ]',
      '{\r\n\t"a":1,"a":2}',
      '{"__proto__":1}',
    ];
    values.push('['.repeat(128) + ']'.repeat(128));
    const { tenant, receiver } = await subscribed(api);
    const events = values.map((data) => textOf(tenant, ` ${data} `));
    const receipts = await Promise.all(events.map((event) => api.post('/events', event)));
    receipts.push(...(await api.post('/events/batch', `\ufeff {"events": [ ${events.join(' , ')} ]}`)).results);
    for (const [index, { event_id }] of receipts.entries()) {
      const { body } = await receiver.untilEvent(event_id);
      expect(body.toString().split('"data":')[1]).toBe(`${values[index % values.length]}}`);
    }
  });

  test('is the last of two with one name, and a byte-order mark is no part of it', async () => {
    const { tenant, receiver } = await subscribed(api);
    const text = `\ufeff{"tenant_id":"other","data":1,"event_type":"a","d\\u0061ta":2,"tenant_id":"${tenant}"}`;
    const { event_id } = await api.post('/events', text);
    expect((await receiver.untilEvent(event_id)).json).toMatchObject({ tenant_id: tenant, data: 2 });
  });
});

test('generated ids are in time order, and occurred_at is now unless it is given', async () => {
  const { tenant, receiver } = await subscribed(api);
  const receipt = await api.post('/events', eventOf(tenant, { event_id: null, occurred_at: null }));
  expect(receipt).toEqual({ event_id: expect.stringMatching(/^evt_\w+$/), duplicate: false, deliveries: 1 });
  const { json } = await receiver.untilEvent(receipt.event_id);
  expect(Math.abs(Date.parse(json.occurred_at) - Date.now())).toBeLessThan(30_000);

  const later = await api.publish(tenant, 1, { occurred_at: '2026-06-12 10:00:00.123456789+02:00' });
  expect(later > receipt.event_id).toBe(true);
  expect((await receiver.untilEvent(later)).json.occurred_at).toBe('2026-06-12T10:00:00.123456789+02:00');
});

test('an integer tenant_id is its digits, however many', async () => {
  const digits = '9007199254740993123';
  const { receiver } = await subscribed(api);
  await api.post('/webhook-subscriptions', `{"tenant_id":${digits},"url":"${receiver.url}","events":["*"]}`);
  const event = `{"tenant_id":${digits},"event_type":"a","data":1}`;
  await api.post('/events', event);
  await api.post('/events/batch', `{"events":[${event}]}`);
  expect((await receiver.untilRequests(2)).map(({ json }) => json.tenant_id)).toEqual([digits, digits]);
});

describe('a refusal', () => {
  test.each([
    ['event_type', undefined, 'required'],
    ['event_type', 'task..created', 'dot-separated'],
    ['event_type', 'task.*', 'dot-separated'],
    ['data', undefined, 'required'],
    ['data', JSON.parse('['.repeat(129) + ']'.repeat(129)), '128'],
    ['event_id', 'a.b', '1 to 64'],
    ['event_id', 'x'.repeat(65), '1 to 64'],
    ['occurred_at', '2026-06-12T10:00:00', 'time zone'],
    ['occurred_at', '2026-02-30T10:00:00Z', 'RFC 3339'],
    ['occurred_at', 1_780_000_000, 'RFC 3339'],
    ['tenant_id', 'a\0b', 'printable'],
    ['tenant_id', '_operator', 'reserved'],
    ['payload', {}, 'not a known field'],
  ])('names a bad %s, and its place in a batch (%#)', async (field, value, cause) => {
    const tenant = newTenant();
    const bad = eventOf(tenant, { [field]: value });
    expect(await publish(bad)).toMatchObject(refusalOf(field, cause));
    expect(await publishBatch({ events: [eventOf(tenant), bad] })).toMatchObject(
      refusalOf(`events[1].${field}`, cause),
    );
    expect(await stored(tenant)).toEqual([]);
  });

  test.each([
    ['valid UTF-8', Buffer.from(textOf('acme', '"Zoë"'), 'latin1')],
    ['valid UTF-8', Buffer.from(`\ufeff${textOf('acme', '1')}`, 'utf16le')],
    ['valid JSON', textOf('acme', 'NaN')],
    ['valid JSON', `${textOf('acme', '1')}\n${textOf('acme', '2')}`],
    ['valid JSON', ''],
    ['a JSON object', '[]'],
  ])('says that the body is not %s (%#)', async (cause, body) => {
    expect(await publish(body)).toMatchObject({
      status: 400,
      body: { code: 'malformed', detail: expect.stringContaining(cause) },
    });
  });

  test('names an object with a flood of fields', async () => {
    const flood = `{${'"":0,'.repeat(100_000)}"data":1}`;
    const refusal = (field: string) => ({
      status: 422,
      body: { errors: [{ field, message: 'has more than 100 fields' }] },
    });
    expect(await publish(flood)).toMatchObject(refusal('body'));
    expect(await publishBatch(`{"events":[${flood}]}`)).toMatchObject(refusal('events[0]'));
  });

  test('comes one byte or one event past each limit, and states it', async () => {
    const tenant = newTenant();
    const tooLarge = (limit: string) => ({
      status: 413,
      body: { code: 'too_large', detail: expect.stringContaining(limit) },
    });
    const batchOf = (sizes: number[]) => `{"events":[${sizes.map((size) => ofSize(tenant, size)).join()}]}`;
    const fullBatch = (extra: number) => batchOf([...Array(9).fill(MIB), MIB - '{"events":[]}'.length - 9 + extra]);

    expect(await publish(ofSize(tenant, MIB + 1))).toMatchObject(tooLarge('1 MiB'));
    expect(await publishBatch(batchOf([100, MIB + 1]))).toMatchObject(
      tooLarge('events[1] is larger than the limit of 1 MiB'),
    );
    expect(await publishBatch(fullBatch(1))).toMatchObject(tooLarge('10 MiB'));
    expect(await publishBatch(batchOf(Array(1001).fill(100)))).toMatchObject(tooLarge('1000'));
    expect(await publishBatch({ events: [] })).toMatchObject(refusalOf('events'));
    expect(await stored(tenant)).toEqual([]);

    expect((await publish(ofSize(tenant, MIB))).status).toBe(202);
    expect((await publishBatch(fullBatch(0))).status).toBe(202);
    expect((await api.post('/events/batch', batchOf(Array(1000).fill(100)))).results).toHaveLength(1000);
  });
});

describe('paging', () => {
  test('gives each of 250 events of one batch once, by 7, newest first', async () => {
    const { tenant } = await subscribed(api);
    const newestFirst = (await api.publishMany(tenant, 250)).reverse();
    for (const list of ['events', 'deliveries']) {
      expect((await api.all(`/${list}?tenant_id=${tenant}`, 7)).map(({ event_id }) => event_id)).toEqual(newestFirst);
    }
    expect((await api.get(`/events?tenant_id=${tenant}`)).items).toHaveLength(50);
    expect((await api.get(`/events?tenant_id=${tenant}&limit=250`)).next_cursor).toBeNull();
    for (const limit of ['251', '0', 'ten'])
      expect(await api.call('GET', `/events?limit=${limit}`)).toMatchObject(refusalOf('limit'));
    expect(await api.call('GET', '/events?cursor=nonsense')).toMatchObject(refusalOf('cursor'));
  });

  test('takes since as inclusive and until as exclusive, with an unescaped offset', async () => {
    const { tenant, deliver } = await subscribed(api);
    const [first, second] = [(await deliver()).id, (await deliver()).id];
    const time = (await stored(tenant))[0].created_at.replace('Z', '+00:00');
    expect(await api.all(`/events?tenant_id=${tenant}&since=${time}`)).toMatchObject([{ event_id: second }]);
    expect(await api.all(`/events?tenant_id=${tenant}&until=${time}`)).toMatchObject([{ event_id: first }]);
  });
});
