import type { Api } from '../support/api.js';
import { cleanUp, install, newTenant, type Installation, type Server } from '../support/hookwright.js';
import { startReceiver } from '../support/receiver.js';
import { until } from '../support/until.js';
import {
  eventOf,
  expectRefusal,
  startHoldingReceiver,
  startRole,
  timed,
  untilBlocked,
  untilDrained,
  whileLocked,
} from './helpers.js';
import { closeLinks, Link } from './link.js';

let installation: Installation;
let link: Link;
let node: Server;
let worker: Server;
let api: Api;

beforeAll(async () => {
  installation = await install();
  link = await Link.to(installation.database.url);
  [node, worker] = await Promise.all([
    startRole(installation, 'api', { DATABASE_URL: link.url }),
    startRole(installation, 'worker'),
  ]);
  api = node.api;
});
afterEach(() => expect(node.log + worker.log).not.toContain('"level":"error"'));
afterAll(closeLinks);
afterAll(cleanUp);

const untilNoOpenTransaction = () =>
  until('every transaction to end', async () => {
    const open = `select from pg_stat_activity where application_name = 'hookwright' and state like 'idle in%'`;
    return !(await installation.database.query(open)).length;
  });

test.each<[string, () => unknown, () => unknown]>([
  ['stopped', () => installation.postgres.stop(), () => installation.postgres.start()],
  ['frozen', () => installation.postgres.freeze(), () => installation.postgres.thaw()],
  ['unreachable', () => link.silence(), () => link.mend()],
])(
  'with PostgreSQL %s every kind of request gets 503 within 5 s, and works again afterwards',
  async (_, begin, end) => {
    const tenant = newTenant();
    const receiver = await startReceiver();
    const { id } = await api.subscribe(tenant, receiver.url);
    const publisher = await api.as('publisher');
    await receiver.untilEvent(await publisher.publish(tenant));

    await begin();
    // More requests than the pools have connections.
    const requests = Array.from({ length: 12 }, (_, n) => [
      api.call('POST', '/events', eventOf(tenant, `single-${n}`)),
      publisher.call('POST', '/events/batch', { events: [eventOf(tenant), eventOf(newTenant())] }),
      api.call('GET', '/deliveries'),
      api.call('GET', '/stats'),
      api.call('PATCH', `/webhook-subscriptions/${id}`, { description: `change ${n}` }),
    ]);
    const { result: answers, ms } = await timed(Promise.all([...requests.flat(), fetch(`${node.url}/readyz`) as any]));
    const { status: liveness } = await fetch(`${node.url}/healthz`);
    await end();
    for (const answer of answers) expectRefusal(answer);
    expect(ms).toBeLessThan(5000);
    expect(liveness).toBe(200);

    await receiver.untilEvent(await until('a 202', () => api.publish(tenant, {}, { event_id: 'single-0' })));
    await until('a change', () => api.patch(`/webhook-subscriptions/${id}`, { description: 'afterwards' }));
    await untilNoOpenTransaction();
  },
);

test('a transaction that times out half-way leaves no connection inside it', async () => {
  const { id } = await api.subscribe(newTenant(), (await startReceiver()).url, { description: 'before' });
  const path = `/webhook-subscriptions/${id}`;
  const answer = await whileLocked(installation, 'lock audit_log', async () => {
    const change = api.call('PATCH', path, { description: 'half-way' });
    await untilBlocked(installation);
    installation.postgres.freeze();
    return change.finally(() => installation.postgres.thaw());
  });
  expectRefusal(answer);
  await untilNoOpenTransaction();
  expect(await api.get(path)).toMatchObject({ description: 'before' });
});

test('an API node that freezes inside a transaction loses its locks', async () => {
  const { id } = await api.subscribe(newTenant(), (await startReceiver()).url);
  let change;
  await whileLocked(installation, 'lock audit_log', async () => {
    change = api.call('PATCH', `/webhook-subscriptions/${id}`, { description: 'frozen' });
    await untilBlocked(installation);
    node.freeze();
  });
  await installation.database
    .query(`set lock_timeout = '10s'; select from subscriptions for update`)
    .finally(() => node.thaw());
  expectRefusal(await change!);
});

test('a publish that timed out and commits later is a duplicate when it is tried again', async () => {
  const tenant = newTenant();
  const receiver = await startReceiver();
  await api.subscribe(tenant, receiver.url);
  await receiver.untilEvent(await api.publish(tenant));
  // A slow trigger that outlasts the statement timeout, as a commit that waits for its disk does.
  await installation.database.query(`
    create function dawdle() returns trigger language plpgsql as $$
      begin perform pg_sleep(3); perform pg_sleep(3); return null;
      exception when query_canceled then perform pg_sleep(1); return null; end $$;
    create trigger dawdle after insert on events for each row when (new.event_id = 'late') execute function dawdle()`);

  expectRefusal(await api.call('POST', '/events', eventOf(tenant, 'late')));
  await receiver.untilEvent('late');
  expect(await api.post('/events', eventOf(tenant, 'late'))).toEqual({
    event_id: 'late',
    duplicate: true,
    deliveries: 1,
  });
  await untilDrained(installation);
  expect(receiver.requests).toHaveLength(2);
});

test('an outcome waits out a frozen database that outlasts the lease, and is recorded once', async () => {
  const tenant = newTenant();
  const receiver = await startHoldingReceiver();
  await api.subscribe(tenant, receiver.url);
  const peer = await startRole(installation, 'worker');
  const id = await api.publish(tenant);
  await receiver.untilEvent(id);

  installation.postgres.freeze();
  receiver.release();
  for (const round of [1, 2]) expectRefusal(await api.call('GET', `/deliveries?limit=${round}`));
  installation.postgres.thaw();

  const delivery = await until('the record', () => api.untilDelivery(id, { status: 'succeeded' }));
  expect(await api.all(`/deliveries/${delivery.id}/attempts`)).toHaveLength(1);
  await receiver.untilEvent(await api.publish(tenant));
  expect(receiver.requests).toHaveLength(2);
  await peer.stop();
});

test('a batch too heavy for the ordinary timeout is waited for, but not once the database is frozen', async () => {
  const tenant = newTenant();
  const { url } = await startReceiver();
  for (let n = 0; n < 40; n++) await api.subscribe(tenant, `${url}/${n}`, { paused: true });
  const events = Array.from({ length: 1000 }, (_, n) => eventOf(tenant, `heavy-${n}`));
  await whileLocked(installation, 'lock table events', async () => {
    const publishing = api.call('POST', '/events/batch', { events });
    await untilBlocked(installation);
    installation.postgres.freeze();
    const { result, ms } = await timed(publishing).finally(() => installation.postgres.thaw());
    expectRefusal(result);
    expect(ms).toBeLessThan(5000);
  });
  const { results } = await api.post('/events/batch', { events });
  expect(results.map(({ deliveries }) => deliveries)).toEqual(events.map(() => 40));
});
