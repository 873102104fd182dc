import { once } from 'node:events';
import { spawn } from 'node:child_process';
import { Webhook } from 'standardwebhooks';
import { BIN, cleanUp, envOf, install, newTenant, type Server } from '../support/hookwright.js';
import { Service } from '../support/processes.js';
import { startReceiver } from '../support/receiver.js';
import { until } from '../support/until.js';
import { DRIVES_TERMINAL, HOSTILE, settingsFor } from './run.js';

let server: Server;
beforeAll(async () => (server = await (await install()).serve({ RETRY_SCHEDULE: '1s,1s,1s,1s,1s' })));
afterAll(cleanUp);

const listen = (...args: string[]) =>
  new Service([process.execPath, BIN, 'listen', ...args], { env: envOf(settingsFor(server)) }, ({ log }) =>
    log.includes('secret'),
  ).start();
const untilShown = (listener: Service, text: string) => until(`${text} to be shown`, () => listener.log.includes(text));
const subscriptionsOf = (tenant: string) => server.api.all(`/webhook-subscriptions?tenant_id=${tenant}`);

test('forwards under the secret that it prints, acknowledges the real status, and cleans up on Ctrl-C', async () => {
  const tenant = newTenant();
  const receiver = await startReceiver(({ headers }, response) =>
    headers['x-webhook-attempt'] === '1' ? void response.writeHead(418).end(HOSTILE) : 204,
  );
  const listener = await listen('--tenant', tenant, '--forward-to', `${receiver.url}/hooks?a=1`);
  const id = await server.api.publish(tenant, { name: 'Zoë 😀' });
  const delivery = await server.api.untilDelivery(id, { status: 'succeeded' });
  const attempts = await server.api.all(`/deliveries/${delivery.id}/attempts`);
  expect(attempts.map(({ status_code }) => status_code)).toEqual([204, 418]);

  const [{ path, body, headers }] = receiver.requests;
  expect(path).toBe('/hooks?a=1');
  expect(new Webhook(/whsec_\S+/.exec(listener.log)![0]).verify(body, headers)).toMatchObject({ event_id: id });

  expect(await listener.stop('SIGINT')).toBe(0);
  expect(listener.log).toMatch(new RegExp(`task.created  ${id}  -> 418 .*\n.*${id}  try 2  -> 204`));
  expect(listener.log).not.toMatch(DRIVES_TERMINAL);
  expect(await subscriptionsOf(tenant)).toEqual([]);
});

test("only shows the chosen events of the key's tenant when there is nowhere to forward to", async () => {
  const tenant = newTenant();
  const { key } = await server.api.as('subscriber', tenant);
  const [plain, json] = await Promise.all([listen('--key', key, '--events', 'task.*'), listen('--key', key, '--json')]);
  await server.api.publish(tenant, {}, { event_type: 'invoice.paid' });
  const id = await server.api.publish(tenant, { title: HOSTILE });
  await Promise.all([untilShown(plain, '"title"'), untilShown(json, 'title')]);
  expect(plain.log).not.toContain('invoice.paid');
  expect(plain.log + json.log).not.toMatch(DRIVES_TERMINAL);
  const shown = JSON.parse(json.log.split('\n').find((line) => line.includes(id))!);
  expect(JSON.parse(shown.body).data).toEqual({ title: HOSTILE });

  expect(await Promise.all([plain.stop('SIGTERM'), json.stop('SIGHUP')])).toEqual([0, 0]);
  expect(await subscriptionsOf(tenant)).toEqual([]);
});

test('outlasts a restart of the server and of the receiver, and signs with a given secret', async () => {
  const [tenant, receiver, secret] = [newTenant(), await startReceiver(), `whsec_${'A'.repeat(32)}`];
  const listener = await listen('--tenant', tenant, '--forward-to', receiver.url, '--secret', secret);
  await Promise.all([server.stop(), receiver.stop()]);
  await untilShown(listener, 'Waiting for the server');
  await server.start();

  const id = await server.api.publish(tenant);
  await server.api.untilDelivery(id, { last_status_code: 502 });
  await receiver.start();
  const { body, headers } = await receiver.untilEvent(id);
  expect(new Webhook(secret).verify(body, headers)).toMatchObject({ event_id: id });
  expect(listener.log).toContain('ECONNREFUSED');
  expect(listener.log).not.toContain(secret);
  expect(await listener.stop()).toBe(0);
});

test('does not wait for a hanging receiver when it is stopped', async () => {
  const [tenant, receiver] = [newTenant(), await startReceiver(() => 'hang')];
  const listener = await listen('--tenant', tenant, '--forward-to', receiver.url);
  await receiver.untilEvent(await server.api.publish(tenant));
  expect(await listener.stop()).toBe(0);
  expect(listener.log).not.toContain('no answer');
  expect(await subscriptionsOf(tenant)).toEqual([]);
});

test('cleans up after an error: a 410 disables its subscription', async () => {
  const [tenant, receiver] = [newTenant(), await startReceiver(() => 410)];
  const listener = await listen('--tenant', tenant, '--forward-to', receiver.url);
  await server.api.publish(tenant);
  expect(await listener.exited()).toBe(1);
  expect(listener.log).toMatch(/hookwright: .*disabled/);
  expect(await subscriptionsOf(tenant)).toEqual([]);
});

test('cleans up when its reader leaves, as `head` does', async () => {
  const tenant = newTenant();
  const child = spawn(process.execPath, [BIN, 'listen', '--tenant', tenant], {
    env: envOf(settingsFor(server)),
    timeout: 50_000,
    killSignal: 'SIGKILL',
  });
  const exited = once(child, 'exit');
  await once(child.stdout, 'data');
  child.stdout.destroy();
  await server.api.publish(tenant);
  expect(await exited).toEqual([0, null]);
  expect(await subscriptionsOf(tenant)).toEqual([]);
});

test('says how to clean up if the server is still away when it is stopped', async () => {
  const listener = await listen('--tenant', newTenant());
  await server.stop();
  expect(await listener.stop()).toBe(3);
  expect(listener.log).toContain(`hookwright subscriptions delete ${/ as (\w+)\./.exec(listener.log)![1]}`);
});
