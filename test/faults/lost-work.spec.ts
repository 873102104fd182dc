import { cleanUp, install, newTenant, type Installation, type Server } from '../support/hookwright.js';
import { startReceiver } from '../support/receiver.js';
import { startHoldingReceiver, startRole, timed, untilDrained, untilQueue } from './helpers.js';

let installation: Installation;
let node: Server;
let worker: Server;

beforeAll(async () => {
  installation = await install('redis');
  await installation.redis!.kill();
  [node, worker] = await Promise.all([startRole(installation, 'api'), startRole(installation, 'worker')]);
});
afterAll(cleanUp);

async function expectPromptDelivery() {
  const tenant = newTenant();
  const receiver = await startReceiver();
  await node.api.subscribe(tenant, receiver.url);
  const { result: id, ms } = await timed(node.api.publish(tenant));
  // Less than it takes to give up on Redis.
  expect(ms).toBeLessThan(2500);
  await receiver.untilEvent(id);
}

const untilQueues = (state: 'up' | 'down') => Promise.all([untilQueue(node, state), untilQueue(worker, state)]);

test('with Redis down from the start, events arrive, and the queue comes up when Redis does', async () => {
  await untilQueues('down');
  await expectPromptDelivery();
  await installation.redis!.start();
  await untilQueues('up');
});

test.each(['kill', 'freeze'] as const)('a publish does not wait for Redis after a %s', async (fault) => {
  const redis = installation.redis!;
  await redis[fault]();
  await expectPromptDelivery();
  await untilQueues('down');
  if (fault === 'kill') await redis.start();
  else redis.thaw();
  await untilQueues('up');
});

test('events arrive whose wake-ups were lost when Redis restarted empty', async () => {
  const tenant = newTenant();
  const receiver = await startReceiver();
  await node.api.subscribe(tenant, receiver.url);
  await worker.stop();
  const ids = await node.api.publishMany(tenant, 50);
  await installation.redis!.kill();
  await installation.redis!.start();
  await worker.start();
  await untilDrained(installation);
  expect(receiver.requests.map(({ id }) => id).sort()).toEqual(ids.sort());
});

test('an event survives kill -9 of every process straight after its 202', async () => {
  const tenant = newTenant();
  const receiver = await startReceiver();
  await node.api.subscribe(tenant, receiver.url);
  await worker.stop();
  // A careless server setting must not weaken the 202.
  await installation.database.query(`alter system set synchronous_commit = off`);
  await installation.database.query(`alter system set wal_writer_delay = '10s'`);
  await installation.postgres.stop();
  await installation.postgres.start();
  await node.api.untilHas('/tenants', {});

  const id = await node.api.publish(tenant);
  await Promise.all([node.kill(), installation.postgres.crash(), installation.redis!.kill()]);
  await Promise.all([installation.postgres.start(), installation.redis!.start()]);
  await Promise.all([node.start(), worker.start()]);
  await receiver.untilEvent(id);
});

test('a delivery whose worker is killed in mid-request, twice running, arrives with the same id and body', async () => {
  const tenant = newTenant();
  const receiver = await startHoldingReceiver();
  await node.api.subscribe(tenant, receiver.url);
  const id = await node.api.publish(tenant);
  for (const count of [1, 2]) {
    await receiver.untilRequests(count, 15_000);
    await worker.kill();
    await worker.start();
  }
  receiver.release();
  await node.api.untilDelivery(id, { status: 'succeeded' });
  const [{ body }] = receiver.requests;
  expect(receiver.requests).toMatchObject(Array(3).fill({ id, body }));
});
