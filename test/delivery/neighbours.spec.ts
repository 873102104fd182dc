import type { Api } from '../support/api.js';
import { cleanUp, install, newTenant } from '../support/hookwright.js';
import { startReceiver } from '../support/receiver.js';

let api: Api;
beforeAll(async () => {
  ({ api } = await (await install('redis')).serve());
});
afterAll(cleanUp);

async function expectDelivery(tenant = newTenant()) {
  const receiver = await startReceiver();
  await api.subscribe(tenant, receiver.url, { events: ['healthy'] });
  await api.publishMany(tenant, 50, () => ({ event_type: 'healthy' }));
  await receiver.untilRequests(50, 10_000);
}

test('a hanging receiver gets two sockets, whatever waits for it', async () => {
  const tenant = newTenant();
  const hanging = await startReceiver(() => 'hang');
  await api.subscribe(tenant, hanging.url, { timeout_seconds: 30, max_concurrency: 256 });
  await api.publishMany(tenant, 1000);
  await hanging.untilRequests(2);
  await expectDelivery(tenant);
  expect(hanging.connections).toBe(2);
});

test('a tenant with hundreds of hanging receivers is bounded, and holds up no other tenant', async () => {
  const tenant = newTenant();
  const hanging = await startReceiver(() => 'hang');
  for (let n = 0; n < 600; n++)
    await api.subscribe(tenant, `${hanging.url}/${n}`, { events: ['task.*'], timeout_seconds: 30 });
  await api.publishMany(tenant, 5);
  await hanging.untilRequests(512);
  await expectDelivery();
  expect(hanging.connections).toBe(512);
  await api.delete(`/tenants/${tenant}`);
});
