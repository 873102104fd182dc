import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load as parse } from 'js-yaml';
import { cleanUp, install, ROOT, type Installation, type Server } from '../support/hookwright.js';
import { startReceiver } from '../support/receiver.js';
import { seed } from '../support/seed.js';
import { until } from '../support/until.js';
import { samplesOf, scrape, subscriber } from './rig.js';

let installation: Installation;
let front: Server;
let worker: Server;

beforeAll(async () => {
  installation = await install();
  front = await installation.serve({}, '--role', 'api');
});
afterAll(cleanUp);

const untilSamples = (server: Server, samples: object) =>
  until(JSON.stringify(samples), async () => {
    expect(await samplesOf(server)).toMatchObject(samples);
    return true;
  });

test('the oldest due delivery ages while no worker runs, unless its subscription is paused', async () => {
  const { url } = await startReceiver();
  const queued = { url, events: 5, mix: { queued: 100 } };
  await seed(installation.database, { ...queued, name: 'paused', oldestDaysAgo: 3, paused: true });
  await seed(installation.database, { ...queued, name: 'due', oldestDaysAgo: 1 });
  await installation.database.query(`update subscriptions set updated_at = now() - interval '1 week'`);
  const samples = await samplesOf(front);
  expect(samples).toMatchObject({ hookwright_workers: 0, hookwright_deliveries_pending: 10 });
  expect(samples.hookwright_oldest_due_delivery_age_seconds / 86_400).toBeCloseTo(1);

  worker = await installation.serve({}, '--role', 'worker');
  await untilSamples(front, {
    hookwright_workers: 1,
    hookwright_deliveries_pending: 5,
    hookwright_oldest_due_delivery_age_seconds: 0,
  });
});

test("every role reports the ledger's figures, and a worker its own tries, under labels that name no customer", async () => {
  const { api } = front;
  const { tenant } = await subscriber(api);
  await subscriber(api, () => 500, { tenant_id: tenant, retry_schedule: [] });
  await subscriber(api, () => 500, { tenant_id: tenant, retry_schedule: [3600] });
  await api.publishMany(tenant, 3);
  const ledger = {
    hookwright_dead_letters: 3,
    hookwright_deliveries_waiting_for_retry: 3,
    hookwright_deliveries_pending: 8,
  };
  await untilSamples(front, { ...ledger, hookwright_delivered_total: 0 });
  await untilSamples(worker, {
    ...ledger,
    hookwright_delivered_total: 8,
    'hookwright_failed_attempts_total{error="http_status"}': 6,
    hookwright_attempt_duration_seconds_count: 14,
    hookwright_first_attempt_delay_seconds_count: 14,
    hookwright_requests_in_flight: 0,
  });
  const labelled = Object.keys(await samplesOf(worker)).filter((name) => /^hookwright.*\{/.test(name));
  expect(labelled.filter((name) => !/\{(le="[^"]+"|error="[a-z_0-9]+")\}$/.test(name))).toEqual([]);
});

test('only admin and support keys may scrape', async () => {
  const callers = [
    await front.api.as('support'),
    await front.api.as('publisher'),
    await front.api.as('subscriber', 'acme'),
  ];
  for (const server of [front, worker]) {
    const answers = await Promise.all([...callers.map(({ key }) => key), 'wrong'].map((key) => scrape(server, key)));
    expect(answers.map(({ status }) => status)).toEqual([200, 403, 403, 401]);
  }
});

test('the alert rules and the manual name the metrics of a real scrape, and the manual explains each rule', async () => {
  const [rules, manual] = ['alert-rules.yml', 'operations.md'].map((file) =>
    readFileSync(join(ROOT, 'docs', file), 'utf8'),
  );
  const text = await (await scrape(worker)).text();
  const namesIn = (source: string) => [...new Set(source.match(/\bhookwright_[a-z_]+/g))];
  expect(namesIn(text)).toEqual(expect.arrayContaining([...namesIn(rules), ...namesIn(manual)]));
  expect(namesIn(manual)).toEqual(expect.arrayContaining(text.match(/(?<=# TYPE )hookwright_\w+/g)!));
  for (const { alert } of parse(rules).groups[0].rules) expect(manual).toContain(`\`${alert}\``);
});

test('with PostgreSQL away a scrape says so, and gives no stale figures', async () => {
  await installation.postgres.stop();
  const samples = await samplesOf(worker);
  expect(samples).toMatchObject({ hookwright_database_up: 0, hookwright_delivered_total: 8 });
  expect(samples).not.toHaveProperty('hookwright_deliveries_pending');
});
