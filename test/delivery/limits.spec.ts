import { setTimeout as sleep } from 'node:timers/promises';
import type { Api } from '../support/api.js';
import { cleanUp, install, newTenant, type Installation } from '../support/hookwright.js';
import { startReceiver } from '../support/receiver.js';
import { until } from '../support/until.js';

let installation: Installation;
let api: Api;
beforeAll(async () => {
  installation = await install('redis');
  [{ api }] = await Promise.all([
    installation.serve(),
    installation.serve({}, '--role', 'worker'),
    installation.serve({}, '--role', 'worker'),
  ]);
});
afterAll(cleanUp);

const takes = (ms: number) => () => sleep(ms, 200);

/** By the sender's own clock, which a busy receiver cannot distort. */
async function startTimes(tenant: string) {
  const deliveries = await api.all(`/deliveries?tenant_id=${tenant}`);
  return deliveries.map(({ last_attempt_at }) => Date.parse(last_attempt_at)).sort((a, b) => a - b);
}

test.concurrent.each([1, 5, 40])(
  'max_concurrency %d is reached and never passed, with three workers',
  async (max_concurrency) => {
    const tenant = newTenant();
    const receiver = await startReceiver(takes(200));
    await api.subscribe(tenant, receiver.url, { max_concurrency });
    await Promise.all(Array.from({ length: 10 }, () => api.publishMany(tenant, max_concurrency)));
    await receiver.untilRequests(10 * max_concurrency);
    expect(receiver.mostInFlight).toBe(max_concurrency);
  },
);

test.concurrent('rate_limit holds in every second, with three workers', async () => {
  const tenant = newTenant();
  const { id } = await api.subscribe(tenant, (await startReceiver()).url, { rate_limit: 20 });
  await Promise.all(Array.from({ length: 80 }, () => api.publish(tenant)));
  await api.untilHas(`/webhook-subscriptions/${id}`, { pending_count: 0 });
  const times = await startTimes(tenant);
  for (let n = 0; n + 21 < times.length; n++) expect(times[n + 21] - times[n]).toBeGreaterThanOrEqual(950);
});

test.concurrent('a lane that is released between events keeps its rate limit', async () => {
  const tenant = newTenant();
  const { id } = await api.subscribe(tenant, (await startReceiver()).url, { rate_limit: 1 });
  for (let n = 0; n < 4; n++) {
    await api.untilDelivery(await api.publish(tenant), { status: 'succeeded' });
    await installation.untilReleased(id);
  }
  const times = await startTimes(tenant);
  for (let n = 1; n < times.length; n++) expect(times[n] - times[n - 1]).toBeGreaterThanOrEqual(950);
});

test.concurrent('a lower limit takes hold on a running backlog', async () => {
  const tenant = newTenant();
  const receiver = await startReceiver(takes(100));
  const { id } = await api.subscribe(tenant, receiver.url);
  await api.publishMany(tenant, 1000);
  await until('full speed', () => receiver.mostInFlight === 16);
  await api.patch(`/webhook-subscriptions/${id}`, { max_concurrency: 2 });
  const binding = Date.now() + 1000;
  await until('a request after the change is binding', () => receiver.requests.at(-1)!.at > binding + 500);
  receiver.mostInFlight = 0;
  await receiver.untilRequests(receiver.requests.length + 10);
  expect(receiver.mostInFlight).toBe(2);
  await api.delete(`/webhook-subscriptions/${id}`);
});

test.concurrent.each([429, 502, 503, 504])(
  '%d slows the subscription to what the receiver can take, and it speeds up again',
  async (status) => {
    const tenant = newTenant();
    let capacity = 3;
    let refused = 0;
    const receiver = await startReceiver(() => (receiver.inFlight > capacity ? (refused++, status) : sleep(40, 200)));
    const { id } = await api.subscribe(tenant, receiver.url, { retry_schedule: Array(20).fill(1) });
    await api.publishMany(tenant, 500);
    await receiver.untilRequests(200);
    // At full speed nearly every request would be refused.
    expect(refused / receiver.requests.length).toBeLessThan(0.35);
    capacity = Infinity;
    await api.untilHas(`/webhook-subscriptions/${id}`, { pending_count: 0, dead_letter_count: 0 });
    expect(receiver.mostInFlight).toBeGreaterThan(10);
  },
);
