import { setTimeout as sleep } from 'node:timers/promises';
import { startReceiver, type Behaviour } from '../support/receiver.js';
import { seed, type Seed } from '../support/seed.js';
import { until } from '../support/until.js';
import { countRows, idsAt, LONG_AGO, sharedServer, subscriber, untilCount } from './rig.js';

const shared = sharedServer();

const slowly: Behaviour = () => sleep(40, 200);

async function deadLetters(name: string, behaviour: Behaviour, options: Partial<Seed>) {
  const receiver = await startReceiver(behaviour);
  const seeded = await seed(shared.database, { url: receiver.url, name, tenants: 1, mix: { dead: 100 }, ...options });
  const [tenant_id] = seeded.tenantIds;
  const start = async () =>
    `/replays/${(await shared.api.post('/replays', { tenant_id, select: 'dead', since: LONG_AGO })).id}`;
  return { receiver, tenant_id, subscriptionIds: seeded.subscriptionIds, start };
}

test('progress only rises, and the replay goes on after a crash', async () => {
  const { api, server } = shared;
  const { receiver, tenant_id, start } = await deadLetters('crash', slowly, { events: 1000 });
  const replay = await start();
  const progress: number[] = [];
  const watch = async () => {
    const view = await api.get(replay);
    progress.push(view.done);
    return view;
  };
  await until('some progress', async () => (await watch()).done >= 100);
  await server.kill();
  expect(receiver.requests.length).toBeLessThan(1000);
  await server.start();

  await until('its end', async () => (await watch()).status === 'completed', 40_000);
  expect(progress).toEqual(progress.toSorted((a, b) => a - b));
  expect(await api.get(replay)).toMatchObject({ total: 1000, done: 1000 });
  expect(new Set(idsAt(receiver)).size).toBe(1000);
  expect(await api.all(`/dead-letters?tenant_id=${tenant_id}`)).toEqual([]);
});

test('a live event overtakes a replay, and cancelling leaves the rest as dead letters', async () => {
  const { api } = shared;
  const { receiver, tenant_id, subscriptionIds, start } = await deadLetters('cancel', slowly, { events: 5000 });
  const path = `/webhook-subscriptions/${subscriptionIds[0]}`;
  await api.patch(path, { max_concurrency: 1 });
  const replay = await start();
  await receiver.untilRequests(5);
  const live = await api.publish(tenant_id);
  const sentBefore = receiver.requests.length;
  expect(receiver.requests.indexOf(await receiver.untilEvent(live)) - sentBefore).toBeLessThan(25);

  expect(await api.post(`${replay}/cancel`)).toMatchObject({ status: 'cancelled', total: 5000 });
  const { dead_letter_count } = await api.untilHas(path, { pending_count: 0 });
  const { done, status } = await api.post(`${replay}/cancel`);
  expect({ status, sent: receiver.requests.length - 1 }).toEqual({ status: 'cancelled', sent: done });
  expect(done).toBeLessThan(500);
  expect(dead_letter_count).toBe(5000 - done);
});

test('a receiver that hangs holds up no other in the same replay', async () => {
  const { api } = shared;
  const hangs: Behaviour = ({ path }) => (path === '/0' ? 'hang' : 200);
  const { receiver, subscriptionIds, start } = await deadLetters('down', hangs, { subscriptions: 2, events: 600 });
  const replay = await start();
  await untilCount(api, `/deliveries?subscription_id=${subscriptionIds[1]}&status=succeeded`, 600);
  expect(await api.get(replay)).toMatchObject({ status: 'running', total: 1200 });
  expect((await api.get(`/webhook-subscriptions/${subscriptionIds[0]}`)).pending_count).toBeLessThan(100);

  await receiver.stop();
  await api.post(`/webhook-subscriptions/${subscriptionIds[0]}/disable`);
  await api.untilHas(replay, { status: 'completed' });
  await api.untilHas(`/webhook-subscriptions/${subscriptionIds[0]}`, { dead_letter_count: 600 });
});

test('a small replay ends beside one of thousands of subscriptions', async () => {
  const { api, database } = shared;
  const wide = await deadLetters('wide', () => 200, { subscriptions: 5000, events: 1, paused: true });
  const wideReplay = await wide.start();
  const { tenant } = await subscriber(api);
  await api.untilDelivery(await api.publish(tenant), { status: 'succeeded' });
  const { id } = await api.post('/replays', { tenant_id: tenant, select: 'all', since: LONG_AGO });

  await api.untilHas(`/replays/${id}`, { status: 'completed', done: 1 });
  expect(await countRows(database, 'replay_parts where stock = 0')).toBeGreaterThan(0);
  await api.delete(`/tenants/${wide.tenant_id}`);
  expect((await api.call('GET', wideReplay)).status).toBe(404);
});
