import { Webhook } from 'standardwebhooks';
import type { Api } from '../support/api.js';
import { cleanUp, install, newTenant } from '../support/hookwright.js';
import { startReceiver } from '../support/receiver.js';

let api: Api;
beforeAll(async () => ({ api } = await (await install()).serve()));
afterAll(cleanUp);

test("a callback goes only to its URL, with the closest subscription's secret, retries and log", async () => {
  const tenant = newTenant();
  const receiver = await startReceiver(({ headers }) => (headers['x-webhook-attempt'] === '1' ? 500 : 200));
  await api.subscribe(tenant, receiver.url);
  const closest = await api.subscribe(tenant, `${receiver.url}/jobs/`, { events: ['other'], retry_schedule: [1] });
  const callback_url = `${receiver.url}/jobs/42/done?token=a%2Fb`;
  const event = await api.publish(tenant, {}, { callback_url });
  const delivery = await api.untilDelivery(event, { status: 'succeeded', subscription_id: closest.id });
  expect(receiver.requests.map(({ path }) => path)).toEqual(Array(2).fill('/jobs/42/done?token=a%2Fb'));
  expect(() =>
    new Webhook(closest.secret).verify(receiver.requests[1].body, receiver.requests[1].headers),
  ).not.toThrow();
  expect((await api.all(`/deliveries/${delivery.id}/attempts`))[0].url).toBe(callback_url);
  expect(
    await api.post('/replays', { tenant_id: tenant, select: 'dead', since: '2000-01-01T00:00:00Z', backfill: true }),
  ).toMatchObject({ total: 0 });
});

test('a waiting callback follows its subscription to a new URL', async () => {
  const tenant = newTenant();
  const [old, moved] = [await startReceiver(), await startReceiver()];
  const { id } = await api.subscribe(tenant, `${old.url}/a`, { paused: true });
  await api.publish(tenant, {}, { callback_url: `${old.url}/a/7` });
  await api.patch(`/webhook-subscriptions/${id}`, { url: `${moved.url}/b`, skip_verification: true, paused: false });
  expect((await moved.untilRequests(1))[0].path).toBe('/b/7');
});

test('a callback comes in the version that its subscription names, and in order', async () => {
  const tenant = newTenant();
  const receiver = await startReceiver(({ headers }) => (headers['x-webhook-attempt'] === '1' ? 500 : 200));
  await api.subscribe(tenant, receiver.url, { events: ['task.created.v2'], ordered: true, retry_schedule: [1] });
  const callbackOf = (n: number) => ({ callback_url: `${receiver.url}/${n}`, versions: { v2: n } });
  await api.publishMany(tenant, 2, callbackOf);
  const requests = await receiver.untilRequests(4);
  expect(requests.map(({ path, json }) => `${path} ${json.event_type} ${json.data}`)).toEqual(
    [0, 0, 1, 1].map((n) => `/${n} task.created.v2 ${n}`),
  );
  await api.untilDelivery(await api.publish(tenant, {}, { callback_url: receiver.url }), { reason: 'version_missing' });
});

test('any other URL is refused, and nothing is stored', async () => {
  const tenant_id = newTenant();
  const [{ url }, stranger] = [await startReceiver(), await startReceiver()];
  await api.subscribe(tenant_id, `${url}/hooks`);
  await api.subscribe(tenant_id, `${url}/shared?customer=1`);
  await api.subscribe(newTenant(), `${url}/theirs`);
  await api.post(`/webhook-subscriptions/${(await api.subscribe(tenant_id, `${url}/off`)).id}/disable`);
  const paths = [
    '/',
    '/hooks-admin',
    '/hooks/../admin',
    '/hooks/%2e%2E/admin',
    '/hooks/..%2fadmin',
    '/shared?customer=2',
    '/theirs',
    '/off',
  ];
  for (const callback_url of [
    ...paths.map((path) => url + path),
    `${stranger.url}/hooks`,
    url.replace('//', '//u:p@') + '/hooks',
    'nonsense',
  ]) {
    const { status, body } = await api.call('POST', '/events', { tenant_id, event_type: 'a', data: 1, callback_url });
    expect([callback_url, status, body.errors?.[0].field]).toEqual([callback_url, 422, 'callback_url']);
  }
  expect(await api.all(`/events?tenant_id=${tenant_id}`)).toEqual([]);
});

test("the service's own document describes callbacks and alerts", async () => {
  const document: any = await (await fetch(`${api.url}/openapi.json`)).json();
  expect(document.paths['/api/v1/events'].post.callbacks.result).toHaveProperty([
    '{$request.body#/callback_url}',
    'post',
  ]);
  expect(Object.keys(document.webhooks)).toEqual(expect.arrayContaining(['subscription.down', 'deliveries.dead']));
});
