import type { Api } from '../support/api.js';
import { cleanUp, install, newTenant } from '../support/hookwright.js';
import { startReceiver } from '../support/receiver.js';
import { until } from '../support/until.js';

let api: Api;
let other: Api;
beforeAll(async () => {
  const installation = await install();
  [{ api }, { api: other }] = await Promise.all([installation.serve(), installation.serve({}, '--role', 'api')]);
});
afterAll(cleanUp);

const order = { type: 'object', required: ['id'], properties: { id: { type: 'integer' }, note: { type: 'string' } } };
const put = (name: string, fields: object | string) =>
  api.call(
    'PUT',
    `/event-types/${name}`,
    typeof fields === 'string' ? fields : { description: 'An order.', ...fields },
  );
const publish = (event_type: string, data: unknown, through = api, fields = {}) =>
  through.call('POST', '/events', { tenant_id: 'acme', event_type, data, ...fields });

test('an entry is stored as it was typed, listed, readable by every role, and deleted', async () => {
  const [schema, example] = ['{"properties": {"id": {"maximum": 9223372036854775807}}}', '{"id": 9007199254740993}'];
  expect((await put('kept.as_typed', `{"description":"Zoë","schema":${schema},"example":${example}}`)).status).toBe(
    200,
  );
  for (const reader of [await api.as('publisher'), await api.as('subscriber', 'acme'), await api.as('support')]) {
    expect((await reader.call('GET', '/event-types/kept.as_typed')).text).toContain(
      `"schema":${schema},"example":${example}`,
    );
    expect((await reader.call('DELETE', '/event-types/kept.as_typed')).status).toBe(403);
  }
  expect(await api.all('/event-types?schemas=false')).toContainEqual(
    expect.objectContaining({ name: 'kept.as_typed', description: 'Zoë', schema: null }),
  );
  await api.delete('/event-types/kept.as_typed');
  expect((await api.call('GET', '/event-types/kept.as_typed')).status).toBe(404);
});

test('data that breaks its schema is refused with the path, at once here and soon on every node', async () => {
  expect((await publish('order.paid', { id: 'x' })).status).toBe(202);
  await put('order.paid', { schema: order });
  expect(await publish('order.paid', { id: 'x' })).toMatchObject({
    status: 422,
    body: { errors: [{ field: 'data.id' }] },
  });
  expect((await publish('order.paid', { id: 1 })).status).toBe(202);
  expect((await publish('order.unlisted', 'anything')).status).toBe(202);
  await until('the other node', async () => (await publish('order.paid', {}, other)).status === 422);
  await api.delete('/event-types/order.paid');
  expect((await publish('order.paid', {})).status).toBe(202);
});

test('a batch with one bad event stores nothing, and each version is held to its own schema', async () => {
  await put('order.sent', { schema: order });
  await put('order.sent.v2', { schema: { required: ['order_id'] } });
  const tenant_id = newTenant();
  const good = { tenant_id, event_type: 'order.sent', data: { id: 1 }, versions: { v2: { order_id: 1 } } };
  const { body } = await api.call('POST', '/events/batch', {
    events: [good, { ...good, versions: { v2: { id: 1 } } }],
  });
  expect(body.errors).toMatchObject([{ field: 'events[1].versions.v2.order_id' }]);
  expect(await api.all(`/events?tenant_id=${tenant_id}`)).toEqual([]);
});

test('a key given twice cannot smuggle a value past the schema', async () => {
  await put('order.twice', { schema: order });
  const send = (data: string) => api.call('POST', '/events', `{"tenant_id":"acme","event_type":"order.twice",${data}}`);
  expect((await send('"data":{"id":"bad","id":1}')).body.detail).toMatch(/same key twice/);
  expect((await send('"data":{"id":1},"data":{"id":"bad"}')).status).toBe(422);
  expect((await send('"data":{"id":1,"note":"a:b\\":c"}')).status).toBe(202);
});

test('a breaking change is refused, pointing to a new version, unless it is forced', async () => {
  await put('order.changed', { schema: order });
  const grown = { ...order, properties: { ...order.properties, total: { type: 'number' } } };
  expect((await put('order.changed', { schema: grown })).status).toBe(200);
  for (const fields of [{ schema: order }, {}]) {
    const refused = await put('order.changed', fields);
    expect(refused).toMatchObject({
      status: 409,
      body: { code: 'breaking_change', detail: expect.stringContaining('order.changed.v2') },
    });
  }
  expect((await api.get('/event-types/order.changed')).schema).toEqual(grown);
  expect((await put('order.changed', { schema: order, force: true })).body.schema).toEqual(order);
});

test.each([
  ['bad.one', { schema: { type: 'text' } }, 'schema'],
  ['bad.one', { schema: { $ref: '#' } }, 'schema'],
  ['bad.one', { schema: order, example: { id: 'x' } }, 'example.id'],
  ['bad.one', { description: undefined }, 'description'],
  ['bad.one', { shema: order }, 'shema'],
  ['bad one', {}, 'name'],
])('%s with %j is refused when it is saved', async (name, fields, field) => {
  expect(await put(name, fields)).toMatchObject({ status: 422, body: { errors: [{ field }] } });
  expect((await api.call('GET', `/event-types/${name}`)).status).toBe(404);
});

test('a misspelt name gets a warning with the nearest one; known and published names get none', async () => {
  await put('invoice.created', {});
  await put('invoice.legacy', { deprecated: true });
  await publish('invoice.unlisted', {}, api, { versions: { v2: {} } });
  const { url } = await startReceiver();
  const fine = await api.subscribe(newTenant(), url, {
    events: ['invoice.created', 'invoice.unlisted', 'invoice.unlisted.v2', 'invoice.*'],
  });
  expect(fine.warnings).toEqual([]);
  const { warnings } = await api.patch(`/webhook-subscriptions/${fine.id}`, {
    events: ['invoice.craeted', 'invoice.legacy'],
  });
  expect(warnings).toEqual([
    expect.stringMatching(/invoice.craeted.*Did you mean "invoice.created"/),
    expect.stringMatching(/deprecated/),
  ]);
});

test("a test event of a real type carries the catalogue's example", async () => {
  await put('order.tested', '{"description":"","example":{"id": 1.10}}');
  const receiver = await startReceiver();
  const { id } = await api.subscribe(newTenant(), receiver.url);
  await api.post(`/webhook-subscriptions/${id}/test`, { event_type: 'order.tested' });
  expect(receiver.requests[0].body.toString()).toContain('"test":true,"data":{"id": 1.10}}');
});
