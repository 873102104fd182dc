import { Receiver, Verifier } from '@hookwright/sdk';
import { createHmac, generateKeyPairSync } from 'node:crypto';
import pg from 'pg';
import { Webhook } from 'standardwebhooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { cleanUp } from '../support/hookwright.js';
import { startPostgres } from '../support/postgres.js';
import { freePort } from '../support/processes.js';
import { startReceiver, type Behaviour, type Received } from '../support/receiver.js';
import { DRIVES_TERMINAL, fileOf, HOSTILE, run } from './run.js';

afterAll(cleanUp);

const SECRET = `whsec_${Buffer.alloc(32, 7).toString('base64')}`;
const hmac = (text: string) => `sha256=${createHmac('sha256', SECRET).update(text).digest('hex')}`;

function isGenuine({ headers, body, json }: Received, flaw: string) {
  if (flaw === 'reads the standard headers') {
    try {
      return Boolean(new Webhook(SECRET).verify(body, headers));
    } catch {
      return false;
    }
  }
  if (flaw === 'reads the GitHub header') return headers['x-hub-signature-256'] === hmac(body.toString());
  const { 'x-webhook-signature': signature, 'x-webhook-timestamp': timestamp } = headers;
  if (!signature) return flaw === 'lets unsigned requests in';
  if (Math.abs(Date.now() / 1000 - Number(timestamp)) > 300 && flaw !== 'ignores the time') return false;
  const signed = flaw === 'signs what it parsed' ? JSON.stringify(json) : body;
  return signature === hmac(`${timestamp}.${signed}`) || flaw === 'takes any signature';
}

/** A receiver that is right in every way but the one named. */
async function receiverThat(flaw: string) {
  const seen = new Set<string>();
  let effects = 0;
  const behaviour: Behaviour = async (request, response) => {
    if (request.path === '/effects') return void response.end(JSON.stringify({ count: effects }));
    if (!isGenuine(request, flaw)) return flaw === 'refuses with 400' ? 400 : 401;
    const { challenge, event_id, event_type } = request.json;
    if (challenge) return flaw === 'keeps the challenge' ? 200 : void response.end(JSON.stringify({ challenge }));
    if (flaw === 'fails on events') return void response.writeHead(500).end(HOSTILE);
    if (event_type !== 'webhook.test') return flaw === 'refuses unknown types' ? 400 : 204;
    const isDuplicate = seen.has(event_id);
    seen.add(event_id);
    if (isDuplicate && flaw === 'refuses duplicates') return 409;
    const acts = flaw !== 'does nothing' && (!isDuplicate || flaw === 'acts twice');
    // As a good receiver does, it works after it has answered.
    if (acts) setTimeout(() => effects++, 200);
    return 200;
  };
  const receiver = await startReceiver(behaviour);
  receiver.onChallenge = behaviour;
  return receiver;
}

async function check(url: string, ...args: string[]) {
  const { code, stdout } = await run({}, 'check', url, '--secret', SECRET, '--json', ...args);
  const { passed, points } = JSON.parse(stdout);
  const named = (wanted: string) =>
    points.filter(({ result }: any) => result === wanted).map(({ point }: any) => point);
  for (const { result, advice } of points) expect(Boolean(advice)).toBe(result === 'fail');
  return { code, passed, failed: named('fail'), skipped: named('skip'), points };
}

test.concurrent.each(['reads the X-Webhook headers', 'reads the standard headers'])(
  'passes one that %s',
  async (way) => {
    const { url } = await receiverThat(way);
    const outcome = await check(url, '--effects-url', `${url}/effects`, '--max-seconds', '15');
    expect(outcome).toMatchObject({ code: 0, passed: true, failed: [], skipped: [] });
  },
);

test.concurrent("passes the SDK's receiver, on events of a given type, tenant and data", async () => {
  const database = new pg.Pool({ connectionString: (await startPostgres()).url });
  const orders: unknown[] = [];
  const kit = new Receiver({
    database,
    secrets: SECRET,
    handlers: { 'order.paid': (event) => orders.push(event) },
    logger: { info() {}, warn() {}, error: console.error },
  });
  await kit.start();
  const behaviour: Behaviour = async ({ path, body, headers }, response) => {
    const answer = path === '/effects' ? { status: 200, body: `${orders.length}` } : await kit.receive(body, headers);
    response.writeHead(answer.status).end(answer.body);
  };
  const { url } = Object.assign(await startReceiver(behaviour), { onChallenge: behaviour });
  const event = ['--type', 'order.paid', '--tenant', 'acme', '--data', '{"order": 7}'];
  const outcome = await check(url, ...event, '--effects-url', `${url}/effects`, '--max-seconds', '15');
  await kit.stop();
  await database.end();
  expect(outcome).toMatchObject({ code: 0, failed: [], skipped: [] });
  expect(orders[0]).toMatchObject({ tenant_id: 'acme', data: { order: 7 } });
});

test.concurrent('examines an ed25519 receiver, once it trusts the public key that the advice names', async () => {
  const pemFile = ({ privateKey }: any) => fileOf(privateKey.export({ type: 'pkcs8', format: 'pem' }), 'key.pem');
  const options = ['--scheme', 'ed25519', '--max-seconds', '15', '--private-key'];
  const file = pemFile(generateKeyPairSync('ed25519'));
  let verifier = new Verifier({ secrets: SECRET });
  const behaviour: Behaviour = ({ body, headers, json }, response) => {
    try {
      verifier.verify(body, headers);
      response.end(json.challenge);
    } catch {
      return 401;
    }
  };
  const { url } = Object.assign(await startReceiver(behaviour), { onChallenge: behaviour });
  const { advice } = (await check(url, ...options, file)).points[0];
  verifier = new Verifier({ secrets: /whpk_\S+/.exec(advice)![0] });
  expect(await check(url, ...options, file)).toMatchObject({ code: 0, skipped: ['duplicate_effect'] });

  const otherKind = await run({}, 'check', url, ...options, pemFile(generateKeyPairSync('ed448')));
  expect(otherKind).toMatchObject({ code: 2, stderr: expect.stringContaining('its type is ed448') });
});

test.concurrent('skips what a body-only signature and a missing --effects-url cannot show', async () => {
  const { url } = await receiverThat('reads the GitHub header');
  const skipped = ['duplicate_effect', 'stale_signature'];
  expect(await check(url, '--scheme', 'hmac_body', '--max-seconds', '15')).toMatchObject({ code: 0, skipped });
});

test.concurrent.each([
  ['fails on events', ['valid_event']],
  ['refuses duplicates', ['duplicate']],
  ['acts twice', ['duplicate_effect']],
  ['signs what it parsed', ['raw_body']],
  ['lets unsigned requests in', ['missing_signature']],
  ['takes any signature', ['wrong_signature']],
  ['ignores the time', ['stale_signature']],
  ['refuses with 400', ['missing_signature', 'wrong_signature', 'stale_signature']],
  ['refuses unknown types', ['unknown_type']],
  ['keeps the challenge', ['challenge']],
])('fails one that %s, on that point alone', async (flaw, failed) => {
  const { url } = await receiverThat(flaw);
  const outcome = await check(url, '--effects-url', `${url}/effects`, '--max-seconds', '15');
  expect(outcome).toMatchObject({ code: 1, passed: false, failed });
});

test.concurrent('fails one that answers slowly', async () => {
  const receiver = await receiverThat('is otherwise right');
  const { behaviour } = receiver;
  receiver.behaviour = (request, response) => sleep(700).then(() => behaviour(request, response));
  expect(await check(receiver.url, '--max-seconds', '0.5')).toMatchObject({ code: 1, failed: ['answer_time'] });
});

test.concurrent('does not take a count that never moves, or cannot be read, for a pass', async () => {
  const [idle, other] = await Promise.all([receiverThat('does nothing'), startReceiver(() => 404)]);
  for (const effects of [`${idle.url}/effects`, other.url]) {
    const outcome = await check(idle.url, '--effects-url', effects, '--effect-seconds', '0.3', '--max-seconds', '15');
    expect(outcome).toMatchObject({ code: 1, failed: ['duplicate_effect'] });
  }
});

test.concurrent('passes nothing for a receiver that refuses everything, or is not there', async () => {
  const { url } = await receiverThat('is otherwise right');
  const wrongSecret = await check(url, '--secret', 'another secret', '--max-seconds', '15');
  expect(wrongSecret.failed).toEqual(['valid_event', 'challenge']);
  expect(wrongSecret.skipped).toContain('wrong_signature');

  const absent = await check(`http://127.0.0.1:${await freePort()}`);
  expect(absent).toMatchObject({ code: 1, failed: ['valid_event'] });
  expect(absent.points[0].detail).toContain('ECONNREFUSED');
});

test.concurrent('names a redirect, and does not follow it', async () => {
  const target = await startReceiver();
  const { url } = await startReceiver((_, response) => void response.writeHead(307, { location: target.url }).end());
  expect((await check(url)).points[0].advice).toContain(target.url);
  expect(target.connections).toBe(0);
});

test.concurrent("prints each point with advice, and keeps the receiver's text from driving the terminal", async () => {
  const { url } = await receiverThat('fails on events');
  const { stdout } = await run({}, 'check', url, '--secret', SECRET);
  expect(stdout).toMatch(/^FAIL {2}accepts a valid event \(answered 500: \\u001b.*\n +Answer 2xx/);
  expect(stdout).toContain('PASS  echoes the challenge');
  expect(stdout).not.toMatch(DRIVES_TERMINAL);
});
