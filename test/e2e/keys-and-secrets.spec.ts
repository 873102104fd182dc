import type { Api } from '../support/api.js';
import { refusalOf } from '../support/expectations.js';
import { ADMIN_KEY, cleanUp, ENCRYPTION_KEY, install, newTenant, type Server } from '../support/hookwright.js';
import type { TestDatabase } from '../support/postgres.js';
import { startReceiver } from '../support/receiver.js';
import { until } from '../support/until.js';

let api: Api;
let server: Server;
let database: TestDatabase;

beforeAll(async () => {
  const installation = await install();
  server = await installation.serve({ LOG_LEVEL: 'debug' });
  ({ api } = server);
  ({ database } = installation);
});
afterAll(cleanUp);

/** As text, and as a dump spells bytes. */
function expectAbsent(markers: string[], places: Record<string, string>) {
  for (const [place, text] of Object.entries(places)) {
    const found = markers.filter(
      (marker) => text.includes(marker) || text.includes(Buffer.from(marker).toString('hex')),
    );
    expect({ place, found }).toEqual({ place, found: [] });
  }
}

test('a key is shown once, stored hashed, listed, and revoked', async () => {
  const tenant_id = newTenant();
  const { status, body } = await api.call('POST', '/api-keys', { name: 'Acme', role: 'subscriber', tenant_id });
  const { key, ...shown } = body;
  expect(status).toBe(201);
  expect(await api.all(`/api-keys?tenant_id=${tenant_id}`)).toEqual([shown]);
  expect(await api.withKey(key).all('/events')).toEqual([]);
  expectAbsent([key.slice(-24), ADMIN_KEY, ENCRYPTION_KEY], { dump: await database.dump(), log: server.log });

  expect((await api.call('DELETE', `/api-keys/${shown.id}`)).status).toBe(204);
  expect((await api.withKey(key).call('GET', '/events')).status).toBe(401);
  expect((await api.call('DELETE', `/api-keys/${shown.id}`)).status).toBe(404);
});

test('a key works until it expires', async () => {
  const { key, expires_at } = await api.post('/api-keys', { name: 'brief', role: 'support', expires_in_seconds: 2 });
  const status = async () => (await api.withKey(key).call('GET', '/tenants')).status;
  expect(await status()).toBe(200);
  await until('it to expire', async () => (await status()) === 401);
  expect(Date.now()).toBeGreaterThanOrEqual(Date.parse(expires_at));
});

test.each([
  ['tenant_id', { role: 'subscriber' }],
  ['tenant_id', { role: 'admin', tenant_id: 'acme' }],
  ['tenant_id', { role: 'support', tenant_id: 'acme' }],
  ['tenant_id', { role: 'subscriber', tenant_id: '_operator' }],
  ['role', { role: 'root' }],
  ['expires_in_seconds', { role: 'admin', expires_in_seconds: 0 }],
])('a key is refused for its %s: %j', async (field, fields) => {
  expect(await api.call('POST', '/api-keys', { name: 'a', ...fields })).toMatchObject(refusalOf(field));
});

test('no secret shows anywhere, even if the receiver echoes them all', async () => {
  const [secret, next, token, password] = ['signing', 'rotated', 'header', 'password'].map(
    (name) => `MARKER-${name}-0123456789`,
  );
  const basic = Buffer.from(`user:${password}`).toString('base64');
  const receiver = await startReceiver(({ headers }, response) => {
    response.writeHead(302, { 'x-echo': `${headers.authorization} ${headers['x-token']}`, location: `/?t=${token}` });
    response.end(JSON.stringify({ headers, password, expected: [secret, next] }));
  });
  const tenant = newTenant();
  const url = receiver.url.replace('//', `//user:${password}@`);
  const { id } = await api.subscribe(tenant, url, {
    secret,
    headers: { 'X-Token': `Bearer ${token}` },
    retry_schedule: [],
  });
  const path = `/webhook-subscriptions/${id}`;
  await api.post(`${path}/rotate-secret`, { secret: next });
  const delivery = await api.untilDelivery(await api.publish(tenant, 'MARKER-payload'), { status: 'dead' });
  const tested = await api.post(`${path}/test`);
  expect(receiver.requests[0].headers).toMatchObject({ authorization: `Basic ${basic}`, 'x-token': `Bearer ${token}` });
  expect(tested.response_body).toContain('"x-token":"********"');

  receiver.onChallenge = receiver.behaviour;
  await api.patch(path, { url: `${url}/new` });
  await api.post(`${path}/verify`);
  const refused = await api.call('PATCH', path, { url: `${url}:bad port`, headers: { 'X-Token': `${token}\n` } });
  const routes = [
    path,
    `${path}/verifications`,
    `/deliveries/${delivery.id}/attempts`,
    '/deliveries',
    '/dead-letters',
    '/audit-log',
  ];
  const metrics = await fetch(`${api.url}/metrics`, { headers: { authorization: `Bearer ${api.key}` } });
  expect(metrics.status).toBe(200);
  expectAbsent([secret, next, token, password, basic], {
    answers: JSON.stringify([tested, refused.body, await Promise.all(routes.map(api.get))]),
    metrics: await metrics.text(),
    dump: await database.dump(),
    log: server.log,
  });
  expectAbsent(['MARKER-payload'], { log: server.log });
});

test('a failed statement is logged as one line of JSON, without its payload', async () => {
  await database.query(`alter table events add check (event_type <> 'poison')`);
  const answer = await api.call('POST', '/events', { tenant_id: 'acme', event_type: 'poison', data: 'MARKER-failed' });
  expect(answer).toMatchObject({ status: 500, body: { code: 'internal' } });
  await until('the log line', () => server.log.includes('a request failed'));
  const lines = server.log
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(lines).toContainEqual(
    expect.objectContaining({ level: 'error', route: '/api/v1/events', time: expect.any(String) }),
  );
  expectAbsent(['MARKER-failed'], { log: server.log, answer: answer.text });
});
