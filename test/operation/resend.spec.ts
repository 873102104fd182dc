import { until } from '../support/until.js';
import { idsAt, LONG_AGO, sharedServer, subscriber, untilCount } from './rig.js';

const shared = sharedServer();

async function deadLetter() {
  const scene = await subscriber(shared.api, () => 500, { retry_schedule: [1] });
  await shared.api.publish(scene.tenant);
  const letters = `/dead-letters?tenant_id=${scene.tenant}`;
  const [letter] = await untilCount(shared.api, letters, 1);
  return { ...scene, letters, letter, delivery: `/deliveries/${letter.delivery_id}` };
}

test.concurrent('a delivery is resent as often as asked, with the same id and body', async () => {
  const { api } = shared;
  const { tenant, receiver } = await subscriber(api);
  const { id } = await api.untilDelivery(await api.publish(tenant), { status: 'succeeded' });
  const answers = await Promise.all([1, 2, 3, 4, 5].map(() => api.call('POST', `/deliveries/${id}/resend`)));
  expect(answers.map(({ status }) => status)).toEqual([202, 202, 202, 202, 202]);

  const attempts = await untilCount(api, `/deliveries/${id}/attempts`, 6);
  expect(attempts.map(({ trigger }) => trigger)).toEqual([...Array(5).fill('resend'), 'initial']);
  expect(receiver.requests.map(({ headers }) => headers['x-webhook-attempt']).join('')).toBe('123456');
  expect(new Set(receiver.requests.map(({ id, body }) => `${id} ${body}`)).size).toBe(1);
});

test.concurrent('a failed resend leaves a dead letter where it is, and a success takes it out', async () => {
  const { api } = shared;
  const { receiver, letters, letter, delivery } = await deadLetter();
  expect(letter).toMatchObject({ reason: 'exhausted', attempt_count: 2, last_error: { code: 'http_status' } });
  await api.post(`${delivery}/resend`);
  await api.untilHas(delivery, { attempt_count: 3, status: 'dead' });
  expect(await api.get(`/dead-letters/${letter.id}`)).toMatchObject({ attempt_count: 3 });

  receiver.behaviour = () => 200;
  await api.post(`${delivery}/resend`);
  await api.untilHas(delivery, { attempt_count: 4, status: 'succeeded', reason: null });
  expect(await api.all(letters)).toEqual([]);
});

test.concurrent('a resend that succeeds ends the retries; one that fails does not undo a success', async () => {
  const { api } = shared;
  const { tenant, receiver, path } = await subscriber(api, () => 500, { retry_schedule: [3600] });
  const delivery = `/deliveries/${(await api.untilDelivery(await api.publish(tenant), { attempt_count: 1 })).id}`;
  receiver.behaviour = () => 200;
  await api.post(`${delivery}/resend`);
  await api.untilHas(delivery, { status: 'succeeded', next_attempt_at: null });

  receiver.behaviour = () => 500;
  await api.post(`${delivery}/resend`);
  await api.untilHas(delivery, { attempt_count: 3, status: 'succeeded' });
  expect(await api.get(path)).toMatchObject({ pending_count: 0, dead_letter_count: 0 });
});

test.concurrent('a dead letter that is replayed twice at once gets one fresh schedule', async () => {
  const { api } = shared;
  const { receiver, letters, letter, delivery } = await deadLetter();
  const answers = await Promise.all([1, 2].map(() => api.call('POST', `/dead-letters/${letter.id}/replay`)));
  expect(answers.map(({ status }) => status).sort()).toEqual([202, 404]);
  expect((await api.call('GET', `/dead-letters/${letter.id}`)).status).toBe(404);

  await api.untilHas(delivery, { attempt_count: 4, status: 'dead' });
  expect((await api.all(`${delivery}/attempts`)).map(({ trigger }) => trigger).join()).toBe(
    'retry,replay,retry,initial',
  );
  expect(await api.all(letters)).toHaveLength(1);
  expect(receiver.requests).toHaveLength(4);
});

test.concurrent('a discarded dead letter stays in the log as cancelled, and is not among the missed', async () => {
  const { api } = shared;
  const { id, letters, letter, delivery } = await deadLetter();
  expect((await api.call('DELETE', `/dead-letters/${letter.id}`)).status).toBe(204);
  expect((await api.call('DELETE', `/dead-letters/${letter.id}`)).status).toBe(404);
  expect(await api.all(letters)).toEqual([]);
  expect(await api.get(delivery)).toMatchObject({ status: 'cancelled', reason: 'discarded' });
  expect(await api.post('/replays', { subscription_id: id, select: 'missed', since: LONG_AGO })).toMatchObject({
    total: 0,
  });
});

test.concurrent(
  'nothing is resent or replayed to an inactive subscription; what it skipped is, once enabled',
  async () => {
    const { api } = shared;
    const { tenant, receiver, id, path, letter, delivery } = await deadLetter();
    await api.post(`${path}/disable`);
    const skipped = await api.untilDelivery(await api.publish(tenant), { status: 'skipped' });
    const refused = { status: 409, body: { code: 'subscription_inactive' } };
    expect(await api.call('POST', `${delivery}/resend`)).toMatchObject(refused);
    expect(await api.call('POST', `/dead-letters/${letter.id}/replay`)).toMatchObject(refused);
    expect(await api.call('POST', '/replays', { subscription_id: id, select: 'all', since: LONG_AGO })).toMatchObject(
      refused,
    );

    receiver.behaviour = () => 200;
    await api.post(`${path}/enable`);
    await api.post(`/deliveries/${skipped.id}/resend`);
    await api.untilHas(`/deliveries/${skipped.id}`, { status: 'succeeded', reason: null });
    await api.delete(path);
    expect(await api.call('POST', `${delivery}/resend`)).toMatchObject(refused);
  },
);

test.concurrent('a paused subscription queues its deliveries, and resuming sends them', async () => {
  const { api } = shared;
  const { tenant, receiver, path } = await subscriber(api);
  const witness = await subscriber(api, undefined, { tenant_id: tenant });
  await api.patch(path, { paused: true });
  const ids = await api.publishMany(tenant, 40);
  await witness.receiver.untilRequests(40);
  const { deliveries } = await api.get(`/events/${ids[0]}`);
  expect(deliveries[0]).toMatchObject({ status: 'pending', waiting_for: 'resume', next_attempt_at: null });
  expect(await api.get(path)).toMatchObject({ status: 'active', pending_count: 40 });
  expect(receiver.requests).toEqual([]);

  await api.patch(path, { paused: false });
  await until('the queue to empty', async () => (await api.get(path)).pending_count === 0);
  expect(idsAt(receiver)).toEqual(ids.sort());
});
