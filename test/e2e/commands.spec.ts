import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { refusalOf, verifies } from '../support/expectations.js';
import {
  ADMIN_KEY,
  BIN,
  cleanUp,
  ENCRYPTION_KEY,
  envOf,
  install,
  ROOT,
  Server,
  type SettingsOfTest,
} from '../support/hookwright.js';
import { freePort, scratchDir } from '../support/processes.js';
import { startReceiver } from '../support/receiver.js';
import { subscribed } from '../support/subscribed.js';
import { until } from '../support/until.js';

afterEach(cleanUp);

function run(settings: SettingsOfTest, ...args: string[]) {
  return new Promise<{ code: unknown; output: string }>((resolve) => {
    const options = { env: envOf(settings), cwd: scratchDir(), timeout: 45_000 };
    execFile(process.execPath, [BIN, ...args], options, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, output: stdout + stderr }),
    );
  });
}

const failure = (message: string) => ({
  code: 1,
  output: expect.stringMatching(new RegExp(`^hookwright: HOOKWRIGHT_${message}.*\n$`, 'm')),
});

test("--version is package.json's", async () => {
  const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  expect(await run({}, '--version')).toEqual({ code: 0, output: `${version}\n` });
});

test('a bad setting stops the start, and is named', async () => {
  expect(await run({ RETRY_SCHEDULE: '5' }, 'serve')).toEqual(failure('RETRY_SCHEDULE must be a duration'));
});

test('a folder that others share is not taken as the data folder', async () => {
  const DATA_DIR = scratchDir();
  chmodSync(DATA_DIR, 0o1777);
  expect(await run({ DATA_DIR }, 'migrate')).toEqual(failure('DATA_DIR'));
  expect(statSync(DATA_DIR).mode & 0o7777).toBe(0o1777);
});

test('migrate applies each migration once, even when two run together', async () => {
  const { settings, database } = await install();
  const runs = await Promise.all([run(settings, 'migrate'), run(settings, 'migrate')]);
  expect(runs.map(({ code, output }) => `${code} ${output}`).sort()).toEqual([
    expect.stringMatching(/^0 Applied: /),
    '0 The database is up to date.\n',
  ]);
  expect(await database.query('select from events')).toEqual([]);
  expect(await run({ ...settings, DATABASE_URL: `${database.url}_absent` }, 'migrate')).toEqual(
    failure('DATABASE_URL'),
  );
});

test('secrets come from files, and a key that cannot open them stops the start', async () => {
  const installation = await install();
  const fromFiles: SettingsOfTest = { RETENTON: '1d' };
  for (const name of ['DATABASE_URL', 'ADMIN_KEY', 'ENCRYPTION_KEY']) {
    const file = join(scratchDir(), name);
    writeFileSync(file, `${installation.settings[name]}\r\n`);
    Object.assign(fromFiles, { [name]: undefined, [`${name}_FILE`]: file });
  }
  const server = await installation.serve(fromFiles);
  await (await subscribed(server.api)).deliver();
  expect(server.log).toContain('"variable":"HOOKWRIGHT_RETENTON"');

  const taken = { ...installation.settings, PORT: new URL(server.url).port };
  const wrongKey = {
    ...installation.settings,
    PORT: String(await freePort()),
    ENCRYPTION_KEY: randomBytes(32).toString('base64'),
  };
  expect(await Promise.all([run(taken, 'serve'), run(wrongKey, 'serve')])).toEqual([
    failure('PORT'),
    failure('ENCRYPTION_KEY cannot open'),
  ]);
  expect(await server.stop()).toBe(0);
});

test('after reencrypt, the new key alone opens the secrets', async () => {
  const installation = await install();
  const server = await installation.serve();
  const { tenant, receiver, created } = await subscribed(server.api);
  await server.stop();
  const next = randomBytes(32).toString('base64');
  const both = { ...installation.settings, ENCRYPTION_KEY: `${next},${ENCRYPTION_KEY}` };
  expect(await run(both, 'reencrypt')).toEqual({ code: 0, output: expect.stringContaining('1 subscription') });

  const { api } = await installation.serve({ ENCRYPTION_KEY: next });
  expect(verifies(created.secret, await receiver.untilEvent(await api.publish(tenant)))).toBe(true);
});

test('each role does its own side, and answers the health routes', async () => {
  const installation = await install();
  const { api } = await installation.serve({}, '--role', 'api');
  const { tenant, receiver } = await subscribed(api);
  const event = await api.publish(tenant);
  await api.post(`/webhook-subscriptions/${(await api.subscribe('other', (await startReceiver()).url)).id}/test`);
  expect(receiver.requests).toEqual([]);

  const worker = await installation.serve({}, '--role', 'worker');
  await receiver.untilEvent(event);
  expect((await worker.api.call('GET', '/events')).status).toBe(404);
  for (const { url } of [api, worker]) {
    expect(await (await fetch(`${url}/healthz`)).json()).toEqual({ status: 'ok' });
    expect(await (await fetch(`${url}/readyz`)).json()).toMatchObject({ status: 'ready', database: 'up' });
    expect((await fetch(`${url}/metrics`)).status).toBe(401);
  }
});

test('with no configuration it keeps its own database and keys, also across kill -9', async () => {
  const DATA_DIR = join(scratchDir(), 'my data');
  const port = await freePort();
  const plain = await new Server(port, { DATA_DIR }, []).start();
  const keyFile = join(DATA_DIR, 'admin-key');
  const api = plain.api.withKey(readFileSync(keyFile, 'utf8').trim());
  await until('the banner', () => plain.log.includes(keyFile));
  expect(plain.log).not.toContain(api.key);
  expect([DATA_DIR, keyFile, join(DATA_DIR, 'encryption-key')].map((file) => statSync(file).mode & 0o077)).toEqual([
    0, 0, 0,
  ]);
  const receiver = await startReceiver(() => 'hang');
  const subscription = { tenant_id: 'acme', url: receiver.url, events: ['*'] };
  expect(await api.call('POST', '/webhook-subscriptions', subscription)).toMatchObject(
    refusalOf('url', 'ALLOW_NETWORKS'),
  );
  expect(await run({ DATA_DIR }, 'migrate')).toEqual({ code: 0, output: 'The database is up to date.\n' });
  expect(await plain.stop()).toBe(0);

  const dev = await new Server(port, { DATA_DIR }, ['--dev']).start();
  const { secret } = await api.subscribe('acme', receiver.url);
  const event = await api.publish('acme');
  await dev.stop('SIGKILL');
  receiver.behaviour = () => 200;
  await dev.start();
  await api.untilDelivery(event, { status: 'succeeded' }, 40_000);
  expect(verifies(secret, receiver.requests.at(-1)!)).toBe(true);
  expect(await dev.stop()).toBe(0);
}, 120_000);

test('--dev says so, and refuses what came through a proxy or under another name', async () => {
  const server = await (await install()).serve({ ALLOW_NETWORKS: undefined }, '--dev');
  await (await subscribed(server.api)).deliver();
  expect(server.log).toContain('Development mode');
  const statusWith = async (headers: object) => {
    const [response] = await once(
      get(`${server.url}/api/v1/events`, { headers: { authorization: `Bearer ${ADMIN_KEY}`, ...headers } }),
      'response',
    );
    return response.resume().statusCode;
  };
  const proxied = [
    { 'x-forwarded-for': '127.0.0.1' },
    { forwarded: 'for=a' },
    { via: '1.1 a' },
    { host: 'tunnel.test' },
  ];
  expect(await Promise.all([{ host: 'localhost:1' }, ...proxied].map(statusWith))).toEqual([200, 403, 403, 403, 403]);
});
