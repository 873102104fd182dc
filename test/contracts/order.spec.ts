import fc from 'fast-check';
import type { Api } from '../support/api.js';
import { cleanUp, install, newTenant } from '../support/hookwright.js';
import { startReceiver } from '../support/receiver.js';

let apis: Api[];
let api: Api;
beforeAll(async () => {
  const installation = await install('redis');
  const settings = { RETRY_SCHEDULE: '20ms,20ms' };
  apis = (await Promise.all([installation.serve(settings), installation.serve(settings)])).map((server) => server.api);
  [api] = apis;
});
afterAll(cleanUp);

const event = fc.record({
  key: fc.constantFrom('a', 'b', 'c', undefined),
  failures: fc.constantFrom(0, 0, 0, 1, 2, 3),
});
const requests = fc.array(fc.record({ node: fc.nat(1), events: fc.array(event, { minLength: 1, maxLength: 6 }) }), {
  minLength: 1,
  maxLength: 6,
});

test('through retries, deaths, batches and two nodes, an event is first sent only after those before it of its key have ended', async () => {
  const receiver = await startReceiver(({ json, headers }) =>
    Number(headers['x-webhook-attempt']) <= json.data.failures ? 500 : 200,
  );
  await fc.assert(
    fc.asyncProperty(requests, async (plan) => {
      const tenant_id = newTenant();
      const { id } = await api.subscribe(tenant_id, receiver.url, { ordered: true });
      const published: any[] = [];
      for (const { node, events } of plan) {
        const batch = events.map((data) => ({ tenant_id, event_type: 'task.changed', ordering_key: data.key, data }));
        const { results } = await apis[node].post('/events/batch', { events: batch });
        published.push(...events.map((data, index) => ({ ...data, id: results[index].event_id })));
      }
      await api.untilHas(`/webhook-subscriptions/${id}`, { pending_count: 0 });
      for (const key of ['a', 'b', 'c', undefined]) {
        const arrived = receiver.requests
          .filter(({ json }) => json.tenant_id === tenant_id && json.data.key === key)
          .map(({ id }) => id);
        expect(arrived).toEqual(
          published
            .filter((sent) => sent.key === key)
            .flatMap(({ id, failures }) => Array(Math.min(failures + 1, 3)).fill(id)),
        );
      }
    }),
    { numRuns: 20, endOnFailure: true },
  );
});

async function withStuckKey(waiting: number) {
  const tenant = newTenant();
  const receiver = await startReceiver(({ json }) => (json.data === 'stuck' ? 500 : 200));
  const { id } = await api.subscribe(tenant, receiver.url, { ordered: true, retry_schedule: [3600] });
  const head = await api.publish(tenant, 'stuck', { ordering_key: 'stuck' });
  const behind = await api.publishMany(tenant, waiting, () => ({ ordering_key: 'stuck' }));
  await api.untilDelivery(head, { attempt_count: 1 });
  return { tenant, receiver, head, behind, path: `/webhook-subscriptions/${id}` };
}

test('a failing event holds only its key, however many wait behind it, and other keys flow in parallel', async () => {
  const { tenant, receiver, behind } = await withStuckKey(5000);
  const waiters: (() => void)[] = [];
  // It answers only when two are there at once.
  receiver.behaviour = () =>
    new Promise((resolve) => waiters.push(() => resolve(200)) === 2 && waiters.splice(0).forEach((answer) => answer()));
  const others = await api.publishMany(tenant, 2, (n) => ({ ordering_key: `free-${n}` }));
  for (const id of others) await api.untilDelivery(id, { status: 'succeeded', attempt_count: 1 });
  expect(receiver.requests).toHaveLength(3);
  await api.untilDelivery(behind.at(-1)!, { status: 'pending', waiting_for: 'earlier_event', next_attempt_at: null });
});

test('a resend cannot overtake, and a successful resend of the first frees the rest', async () => {
  const { receiver, head, behind } = await withStuckKey(20);
  const blocked = await api.untilDelivery(behind[0], { waiting_for: 'earlier_event' });
  expect((await api.call('POST', `/deliveries/${blocked.id}/resend`)).body.code).toBe('out_of_order');
  receiver.behaviour = () => 200;
  await api.post(`/deliveries/${(await api.untilDelivery(head, {})).id}/resend`);
  expect((await receiver.untilRequests(22)).map(({ id }) => id)).toEqual([head, head, ...behind]);
});

test('erasing the first frees the rest', async () => {
  const { receiver, head, behind } = await withStuckKey(5);
  await api.untilDelivery(behind[4], { waiting_for: 'earlier_event' });
  await api.delete(`/events/${head}`);
  expect((await receiver.untilRequests(6)).map(({ id }) => id)).toEqual([head, ...behind]);
});

test('what was dead-lettered is replayed in order', async () => {
  const { receiver, head, behind, path } = await withStuckKey(120);
  await api.post(`${path}/disable`);
  await api.untilHas(path, { dead_letter_count: 121 });
  receiver.behaviour = () => 200;
  await api.post(`${path}/enable`, { replay: true });
  expect((await receiver.untilRequests(122)).map(({ id }) => id)).toEqual([head, head, ...behind]);
});
