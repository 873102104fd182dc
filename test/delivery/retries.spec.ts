import type { Api } from '../support/api.js';
import { cleanUp, install, newTenant, type Installation } from '../support/hookwright.js';
import { startReceiver, type Behaviour } from '../support/receiver.js';

let installation: Installation;
let api: Api;
beforeAll(async () => {
  installation = await install('redis');
  ({ api } = await installation.serve({ RETRY_SCHEDULE: '300ms,900ms,2s' }));
});
afterAll(cleanUp);

async function publishTo(behaviour: Behaviour, fields: object = {}) {
  const tenant = newTenant();
  const receiver = await startReceiver(behaviour);
  const subscription = await api.subscribe(tenant, receiver.url, fields);
  return { tenant, receiver, path: `/webhook-subscriptions/${subscription.id}`, event: await api.publish(tenant) };
}

const failsOnce =
  (status: number, headers: object): Behaviour =>
  (request, response) =>
    request.headers['x-webhook-attempt'] === '1' ? void response.writeHead(status, { ...headers }).end() : 200;

test.concurrent('always 403 with two waits: exactly three requests, then one dead letter', async () => {
  const { tenant, receiver, event } = await publishTo(() => 403, { retry_schedule: [1, 1] });
  const delivery = await api.untilDelivery(event, { status: 'dead' });
  expect(delivery).toMatchObject({ reason: 'exhausted', attempt_count: 3, next_attempt_at: null });
  expect(receiver.requests.map(({ headers }) => headers['x-webhook-attempt'])).toEqual(['1', '2', '3']);
  expect(await api.all(`/dead-letters?tenant_id=${tenant}`)).toMatchObject([
    {
      delivery_id: delivery.id,
      event_id: event,
      reason: 'exhausted',
      last_status_code: 403,
      last_error: { code: 'http_status' },
    },
  ]);
});

test.concurrent("the server's schedule is waited out in full, with the same id and bytes each time", async () => {
  const { receiver, event } = await publishTo(() => 500);
  await api.untilDelivery(event, { status: 'dead', attempt_count: 4 });
  const { requests } = receiver;
  [300, 900, 2000].forEach((wait, n) => expect(requests[n + 1].at - requests[n].at).toBeGreaterThanOrEqual(wait));
  expect(new Set(requests.map(({ id, body }) => `${id} ${body}`)).size).toBe(1);
});

test.concurrent('an empty schedule means one try', async () => {
  const { event } = await publishTo(() => 500, { retry_schedule: [] });
  expect(await api.untilDelivery(event, { status: 'dead' })).toMatchObject({ attempt_count: 1 });
});

test.concurrent('the log says why it failed and when it is tried next', async () => {
  const { event } = await publishTo(() => 500, { retry_schedule: [1000] });
  const delivery = await api.untilDelivery(event, { attempt_count: 1 });
  expect(delivery).toMatchObject({ status: 'pending', waiting_for: 'retry', summary: expect.stringContaining('500') });
  const wait = Date.parse(delivery.next_attempt_at) - Date.parse(delivery.last_attempt_at);
  expect(wait).toBeGreaterThanOrEqual(1_000_000);
  expect(wait).toBeLessThan(1_220_000);
});

test.concurrent('Retry-After in seconds is a floor', async () => {
  const { receiver } = await publishTo(failsOnce(429, { 'retry-after': '5' }));
  const [first, second] = await receiver.untilRequests(2);
  expect(second.at - first.at).toBeGreaterThanOrEqual(5000);
});

test.concurrent('Retry-After as a date is a floor', async () => {
  const date = new Date(Date.now() + 6000).toUTCString();
  const { receiver } = await publishTo(failsOnce(429, { 'retry-after': date }));
  expect((await receiver.untilRequests(2))[1].at).toBeGreaterThanOrEqual(Date.parse(date));
});

test.concurrent('a negative Retry-After is ignored, and a huge one is capped at an hour', async () => {
  const negative = await publishTo(failsOnce(429, { 'retry-after': '-1' }));
  await api.untilDelivery(negative.event, { status: 'succeeded', attempt_count: 2 });
  const huge = await publishTo(failsOnce(429, { 'retry-after': '999999999' }));
  const { next_attempt_at, last_attempt_at } = await api.untilDelivery(huge.event, { attempt_count: 1 });
  expect((Date.parse(next_attempt_at) - Date.parse(last_attempt_at)) / 60_000).toBeCloseTo(60, 0);
});

test.concurrent.each([429, 503])(
  'Retry-After with %d holds the whole subscription, also once its lane was released',
  async (status) => {
    const { tenant, receiver, event } = await publishTo(failsOnce(status, { 'retry-after': '9' }));
    const { subscription_id } = await api.untilDelivery(event, { attempt_count: 1 });
    receiver.behaviour = () => 200;
    await installation.untilReleased(subscription_id);
    const later = await receiver.untilEvent(await api.publish(tenant));
    expect(later.at - receiver.requests[0].at).toBeGreaterThanOrEqual(9000);
  },
);

test.concurrent('Retry-After with a 500 holds only that delivery', async () => {
  const { tenant, receiver, event } = await publishTo(failsOnce(500, { 'retry-after': '600' }));
  await api.untilDelivery(event, { attempt_count: 1 });
  receiver.behaviour = () => 200;
  await api.untilDelivery(await api.publish(tenant), { status: 'succeeded' });
  expect(await api.untilDelivery(event, {})).toMatchObject({ status: 'pending', attempt_count: 1 });
});

test.concurrent('410 disables: what is pending becomes dead letters, and later events are skipped', async () => {
  const { tenant, receiver, path, event } = await publishTo(() => 500, { retry_schedule: [600] });
  await api.untilDelivery(event, { attempt_count: 1 });
  receiver.behaviour = () => 410;
  const gone = await api.publish(tenant);
  await api.untilHas(path, {
    status: 'disabled',
    status_reason: expect.stringContaining('410'),
    disabled_automatically: true,
  });
  for (const id of [event, gone])
    await api.untilDelivery(id, { status: 'dead', reason: 'subscription_inactive', attempt_count: 1 });
  await api.untilDelivery(await api.publish(tenant), { status: 'skipped', reason: 'subscription_disabled' });
  expect(receiver.requests).toHaveLength(2);
});

test.concurrent('disabling ends a large backlog, and a request in flight keeps its own outcome', async () => {
  let answer = () => {};
  const answered = new Promise<void>((resolve) => (answer = resolve));
  const { tenant, receiver, path, event } = await publishTo(() => answered.then(() => 200), {
    max_concurrency: 1,
    timeout_seconds: 30,
  });
  await receiver.untilEvent(event);
  await api.publishMany(tenant, 2500);
  await api.post(`${path}/disable`);
  await api.untilHas(path, { dead_letter_count: 2500, pending_count: 1 });
  answer();
  await api.untilDelivery(event, { status: 'succeeded' });
  expect(receiver.requests).toHaveLength(1);
});

test.concurrent.each([
  ['disable', { status: 'dead', reason: 'subscription_inactive' }],
  ['delete', { status: 'cancelled', reason: 'subscription_deleted' }],
])('a publish that commits just after a %s has cleaned up is still ended', async (action, end) => {
  const { receiver, path, event } = await publishTo(() => 200);
  const { subscription_id } = await api.untilDelivery(event, { status: 'succeeded' });
  await (action === 'delete' ? api.delete(path) : api.post(`${path}/disable`));
  await installation.untilReleased(subscription_id);
  // What such a late commit leaves behind: a pending delivery that nobody announces.
  await installation.database.query(
    `with late as (update deliveries set status = 'pending' where event_key = (select key from events where event_id = $1) returning *)
     insert into pending (event_key, subscription_key, position) select event_key, subscription_key, 1 from late`,
    [event],
  );
  await api.untilDelivery(event, end);
  expect(receiver.requests).toHaveLength(1);
});
