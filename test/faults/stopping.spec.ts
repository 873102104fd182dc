import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { cleanUp, install, newTenant, type Installation, type Server } from '../support/hookwright.js';
import { startReceiver } from '../support/receiver.js';
import { until } from '../support/until.js';
import {
  eventOf,
  expectRefusal,
  rawConnection,
  requestHead,
  startHoldingReceiver,
  timed,
  untilBlocked,
  untilDrained,
  untilQueue,
  whileLocked,
} from './helpers.js';

let installation: Installation;
let server: Server;

beforeAll(async () => {
  installation = await install('redis');
  server = await installation.serve();
});
beforeEach(async () => server.running || (await server.start()));
afterAll(cleanUp);

const untilStopping = () => until('it to be unready', async () => (await fetch(`${server.url}/readyz`)).status === 503);

/** Well inside the 10 s that Docker allows by default. */
async function expectPromptStop() {
  const { result: exitCode, ms } = await timed(server.stop());
  expect(exitCode).toBe(0);
  expect(ms).toBeLessThan(6000);
}

test('SIGTERM finishes and records the requests in flight, starts no more, and repeats none', async () => {
  const tenant = newTenant();
  const receiver = await startHoldingReceiver();
  await server.api.subscribe(tenant, receiver.url, { max_concurrency: 2 });
  await server.api.publishMany(tenant, 10);
  await receiver.untilRequests(2);

  const stopped = server.stop();
  await untilStopping();
  expectRefusal(await server.api.call('POST', '/events', eventOf(tenant)));
  receiver.release();
  expect(await stopped).toBe(0);
  expect(receiver.requests).toHaveLength(2);
  expect(await installation.database.query('select from attempts')).toHaveLength(2);
  expect(await installation.database.query('select from workers')).toHaveLength(0);

  await server.start();
  await untilDrained(installation);
  expect(receiver.requests).toHaveLength(10);
});

test('SIGTERM answers a publish that is waiting for its commit', async () => {
  const tenant = newTenant();
  await server.api.publish(tenant);
  const [publishing, stopped] = await whileLocked(installation, 'lock events in share mode', async () => {
    const answer = server.api.call('POST', '/events', eventOf(tenant));
    await untilBlocked(installation);
    const exit = server.stop();
    await untilStopping();
    return [answer, exit] as const;
  });
  expect(await publishing).toMatchObject({ status: 202 });
  expect(await stopped).toBe(0);
});

test('SIGTERM does not wait long for a client that reads half an answer, or sends half a request', async () => {
  const id = await server.api.publish(newTenant(), 'x'.repeat(1_000_000));
  const [reader, sender] = [rawConnection(server), rawConnection(server)];
  sender.write(`${requestHead('POST', '/events', 100)}{`);
  // More than the sockets' buffers hold.
  reader.write(requestHead('GET', `/events/${id}`).repeat(20));
  await once(reader, 'readable');
  await expectPromptStop();
  expect((await text(reader).catch(() => '')).length).toBeLessThan(20_000_000);
  sender.destroy();
});

test('SIGTERM does not wait for a receiver that never ends its answer', async () => {
  const tenant = newTenant();
  const receiver = await startReceiver((_, response) => void response.writeHead(200).write('half'));
  await server.api.subscribe(tenant, receiver.url, { timeout_seconds: 3 });
  const id = await server.api.publish(tenant);
  await receiver.untilEvent(id);
  await expectPromptStop();
  expect(await installation.database.query('select from pending')).toHaveLength(0);
});

test.each(['freeze', 'kill'] as const)('SIGTERM is prompt after a %s of Redis', async (fault) => {
  await untilQueue(server, 'up');
  await installation.redis![fault]();
  await server.api.publish(newTenant());
  await expectPromptStop();
  installation.redis!.thaw();
});
