import type { Api } from '../support/api.js';
import { aSecondLater, hexSignature, refusalOf, timedSignature, verifies } from '../support/expectations.js';
import { cleanUp, install } from '../support/hookwright.js';
import type { Received } from '../support/receiver.js';
import { subscribed } from '../support/subscribed.js';

let api: Api;

beforeAll(async () => {
  ({ api } = await (await install()).serve());
});
afterAll(cleanUp);

function expectSignedBy(request: Received, secret: string, next?: string) {
  const { headers } = request;
  expect(headers['x-webhook-signature']).toBe(timedSignature(secret, request));
  expect(headers['x-webhook-signature-next']).toBe(next && timedSignature(next, request));
  expect(headers['webhook-signature'].split(' ')).toHaveLength(next ? 2 : 1);
  expect([verifies(secret, request), verifies(next ?? secret, request)]).toEqual([true, true]);
}

async function rotating(fields: object = {}) {
  const made = await subscribed(api, fields);
  const rotate = (body?: object) => api.post(`${made.path}/rotate-secret`, body);
  return { ...made, rotate, old: made.created.secret, deliverLater: () => aSecondLater().then(() => made.deliver()) };
}

test.concurrent('a retry has the same id and body, and a fresh signature', async () => {
  const { receiver, created, deliver } = await subscribed(api, { retry_schedule: [1] });
  receiver.behaviour = () => (receiver.requests.length === 1 ? 500 : 200);
  await deliver();
  const [first, second] = await receiver.untilRequests(2);
  expect(second).toMatchObject({ id: first.id, body: first.body, headers: { 'x-webhook-attempt': '2' } });
  expect(Number(second.headers['webhook-timestamp'])).toBeGreaterThan(Number(first.headers['webhook-timestamp']));
  for (const request of [first, second]) expectSignedBy(request, created.secret);
  expect(first.headers).not.toHaveProperty('x-hub-signature-256');
});

test.concurrent.each(['a given secret with Zoë in it', `whsec_${Buffer.alloc(24, 0xfb).toString('base64')}`])(
  'the given secret %j signs both header sets',
  async (secret) => expectSignedBy(await (await subscribed(api, { secret })).deliver(), secret),
);

test.concurrent('hmac_body covers the body alone, under both names, also during a rotation', async () => {
  const { old, rotate, deliverLater } = await rotating({ signature_scheme: 'hmac_body' });
  const { secret } = await rotate();
  const request = await deliverLater();
  expect(request.headers).toMatchObject({
    'x-webhook-signature': hexSignature(old, request.body.toString()),
    'x-hub-signature-256': hexSignature(old, request.body.toString()),
    'x-webhook-signature-next': hexSignature(secret, request.body.toString()),
  });
  expect([verifies(old, request), verifies(secret, request)]).toEqual([true, true]);
});

test.concurrent('both secrets sign for a day, or until the rotation is completed', async () => {
  const { old, path, rotate, deliverLater } = await rotating();
  const { secret, overlap_ends_at, note } = await rotate();
  expect((Date.parse(overlap_ends_at) - Date.now()) / 3_600_000).toBeCloseTo(24, 1);
  expect(note).toContain('rotate-secret/complete');
  expect(JSON.stringify(await api.untilHas(path, { overlap_ends_at }))).not.toContain(secret);
  expectSignedBy(await deliverLater(), old, secret);

  expect(await api.post(`${path}/rotate-secret/complete`)).toMatchObject({ overlap_ends_at: null });
  expectSignedBy(await deliverLater(), secret);
});

test.concurrent('rotating again during an overlap replaces only the new secret', async () => {
  const { old, rotate, deliverLater } = await rotating();
  const { overlap_ends_at } = await rotate();
  const secret = 'the third secret of them';
  expect(await rotate({ secret })).toMatchObject({ secret, overlap_ends_at });
  expectSignedBy(await deliverLater(), old, secret);
});

test.concurrent('an overlap of 0 drops every earlier secret', async () => {
  const { rotate, deliverLater } = await rotating();
  await rotate();
  const { secret, overlap_ends_at } = await rotate({ overlap_seconds: 0 });
  expect(overlap_ends_at).toBeNull();
  expectSignedBy(await deliverLater(), secret);
});

test.concurrent('an overlap ends by itself, and the next rotation starts from the secret in use', async () => {
  const { path, rotate, deliverLater } = await rotating();
  const second = await rotate({ overlap_seconds: 1 });
  await api.untilHas(path, { overlap_ends_at: null });
  expectSignedBy(await deliverLater(), second.secret);
  const third = await rotate();
  expectSignedBy(await deliverLater(), second.secret, third.secret);
});

test('a subscriber cannot rotate to a short secret', async () => {
  const { path, tenant } = await subscribed(api);
  const subscriber = await api.as('subscriber', tenant);
  expect(await subscriber.call('POST', `${path}/rotate-secret`, { secret: 'short' })).toMatchObject(
    refusalOf('secret'),
  );
});
