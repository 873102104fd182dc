import type { Api } from '../support/api.js';
import { cleanUp, install, newTenant, type Installation } from '../support/hookwright.js';
import { startReceiver, type Behaviour, type Receiver } from '../support/receiver.js';
import { until } from '../support/until.js';

jest.setTimeout(90_000);

let installation: Installation;
let api: Api;
beforeAll(async () => {
  installation = await install('redis');
  ({ api } = await installation.serve());
});
afterAll(cleanUp);

async function subscribe(behaviour: Behaviour, fields: object = {}) {
  const tenant = newTenant();
  const receiver = await startReceiver(behaviour);
  const { id } = await api.subscribe(tenant, receiver.url, fields);
  return { tenant, receiver, id, path: `/webhook-subscriptions/${id}` };
}

const attemptsOf = async (tenant: string) =>
  (await api.all(`/deliveries?tenant_id=${tenant}`)).reduce((sum, { attempt_count }) => sum + attempt_count, 0);

const OUTAGES: [string, (receiver: Receiver) => unknown][] = [
  ['refuses connections', (receiver) => receiver.stop()],
  ['answers 502', (receiver) => (receiver.behaviour = () => 502)],
  ['hangs', (receiver) => (receiver.behaviour = () => 'hang')],
];

test.concurrent.each(OUTAGES)(
  'a receiver that %s gets a trickle of probes, and then its whole backlog',
  async (_, breakDown) => {
    const { tenant, receiver, path } = await subscribe(() => 200, {
      retry_schedule: [1, 3600, 3600],
      timeout_seconds: 1,
    });
    await breakDown(receiver);
    await api.publishMany(tenant, 200);
    await api.untilHas(path, { health: 'down' });
    const whenDown = await attemptsOf(tenant);
    await until('three probes', async () => (await attemptsOf(tenant)) >= whenDown + 3);
    expect(await attemptsOf(tenant)).toBeLessThan(30);
    expect((await api.get(`/deliveries?tenant_id=${tenant}&limit=100`)).items.at(-1)).toMatchObject({
      waiting_for: 'receiver',
    });

    await receiver.stop();
    receiver.behaviour = () => 200;
    await receiver.start();
    await api.untilHas(path, { health: 'healthy', pending_count: 0, dead_letter_count: 0 }, 60_000);
  },
);

test.concurrent('deliveries deep in back-off are probed for, and go out when the receiver is back', async () => {
  const { tenant, receiver, id, path } = await subscribe(() => 503, { retry_schedule: [3600] });
  await api.publishMany(tenant, 10);
  await api.untilHas(path, { health: 'down' });
  // Each probe now is a try before its time, which must not use up the only retry.
  await until('three probes', async () => (await attemptsOf(tenant)) >= 13);
  await installation.untilReleased(id);
  expect(await api.get(path)).toMatchObject({ pending_count: 10, dead_letter_count: 0 });
  receiver.behaviour = () => 200;
  await api.untilHas(path, { pending_count: 0, dead_letter_count: 0 }, 60_000);
});

test.concurrent('a single delivery deep in back-off is probed for too', async () => {
  const { tenant, receiver } = await subscribe(() => 200, { retry_schedule: [3600] });
  await receiver.stop();
  const event = await api.publish(tenant);
  await api.untilDelivery(event, { attempt_count: 1 });
  await receiver.start();
  await api.untilDelivery(event, { status: 'succeeded', attempt_count: 2 }, 60_000);
});

test.concurrent('a retry that was brought forward and fails keeps its time and its schedule', async () => {
  const { tenant, receiver, path } = await subscribe(() => 503, { retry_schedule: [3600] });
  await api.publishMany(tenant, 10);
  await api.untilHas(path, { health: 'down' });
  receiver.behaviour = () => 500;
  const deliveries = await until('all to be tried again', async () => {
    const all = await api.all(`/deliveries?tenant_id=${tenant}`);
    return all.every(({ last_status_code }) => last_status_code === 500) && all;
  });
  for (const { status, next_attempt_at, created_at } of deliveries) {
    expect(status).toBe('pending');
    expect(Date.parse(next_attempt_at) - Date.parse(created_at)).toBeGreaterThanOrEqual(3_600_000);
  }
});

test.concurrent('held deliveries die only after their whole schedule, and each after a real try', async () => {
  const { tenant, receiver, path } = await subscribe(() => 200, { retry_schedule: [1, 1, 1, 1, 1, 1] });
  await receiver.stop();
  await api.publishMany(tenant, 100);
  await api.untilHas(path, { dead_letter_count: 100 }, 60_000);
  for (const { created_at, last_attempt_at, last_error } of await api.all(`/deliveries?tenant_id=${tenant}`)) {
    expect(Date.parse(last_attempt_at) - Date.parse(created_at)).toBeGreaterThanOrEqual(6000);
    expect(last_error.code).toBe('connect');
  }
  expect(await attemptsOf(tenant)).toBeLessThan(200);
});

test.concurrent.each([500, 503, 'reset', 'hang'] as const)(
  'a receiver that meets certain events with %s keeps getting the others',
  async (failure) => {
    const fail: Behaviour = (_, { socket }) => (failure === 'reset' ? void socket!.destroy() : failure);
    const { tenant, receiver } = await subscribe(
      (request, response) => (request.json.event_type === 'poison' ? fail(request, response) : 200),
      {
        retry_schedule: Array(30).fill(1),
        timeout_seconds: 1,
      },
    );
    // The worst case: a long run of them before any success, then a mixture, then stragglers among their retries.
    await api.publishMany(tenant, 40, () => ({ event_type: 'poison' }));
    const mixture = await api.publishMany(tenant, 60, (n) => (n % 2 ? {} : { event_type: 'poison' }));
    for (const id of mixture.filter((_, n) => n % 2)) await receiver.untilEvent(id, 15_000);
    for (let straggler = 0; straggler < 5; straggler++) {
      await receiver.untilRequests(receiver.requests.length + 3);
      await receiver.untilEvent(await api.publish(tenant), 6000);
    }
  },
);

test.concurrent('a new URL ends the outage of the old one at once', async () => {
  const { tenant, receiver, path } = await subscribe(() => 200, { retry_schedule: [3600] });
  await receiver.stop();
  await api.publishMany(tenant, 30);
  await api.untilHas(path, { health: 'down' });
  const moved = await startReceiver();
  await api.patch(path, { url: moved.url });
  await api.untilHas(path, { health: 'healthy', pending_count: 0 });
  expect(moved.requests).toHaveLength(30);
});
