import pg from 'pg';
import { timeScreens } from '../browser/time-screens.js';
import { ADMIN_KEY } from '../support/keys.js';
import { seed } from '../support/seed.js';
import { millisecondsOf, range, withRig } from './rig.mjs';
import { call, measure } from './yardstick/measure.mjs';
import { productCommand } from './yardstick/services.mjs';
import { WORKLOADS } from './yardstick/workloads.mjs';

const EVER = '2000-01-01T00:00:00Z';

async function seedRig({ postgres, receiver }, options) {
  const client = new pg.Client(postgres.url);
  await client.connect();
  const query = async (text) => [await client.query(text)].flat().at(-1).rows;
  const seeded = await seed({ query }, { url: receiver.url, ...options });
  await query('checkpoint');
  await client.end();
  return seeded;
}

/** The 95th percentile of each route, over tenants and subscriptions from the busiest to the quietest. */
async function timeLookUps(server, { tenantIds, subscriptionIds }) {
  const { items } = await call(server, '/deliveries?limit=40');
  const spread = (list, n) => list[Math.floor((n / 40) ** 3 * list.length)];
  const routes = [
    ...[
      '/events',
      '/events?tenant_id=T',
      '/events?event_type=account.closed',
      '/events?tenant_id=T&event_type=account.closed',
      '/events/E',
    ],
    ...[
      '/deliveries',
      '/deliveries?tenant_id=T',
      '/deliveries?subscription_id=S',
      '/deliveries?event_type=account.closed',
    ],
    ...['dead', 'pending', 'succeeded'].flatMap((status) => [
      `/deliveries?status=${status}`,
      `/deliveries?status=${status}&tenant_id=T`,
    ]),
    ...[
      '/deliveries/D',
      '/deliveries/D/attempts',
      '/dead-letters',
      '/dead-letters?tenant_id=T',
      '/dead-letters/causes',
    ],
    ...[
      '/webhook-subscriptions',
      '/webhook-subscriptions?tenant_id=T',
      '/webhook-subscriptions?status=failed',
      '/webhook-subscriptions?q=/4999',
    ],
    ...['/webhook-subscriptions/S', '/stats', '/stats?tenant_id=T', '/stats/attention', '/tenants', '/audit-log'],
  ];
  const rows = {};
  for (const route of routes) {
    const times = [];
    for (const n of range(40)) {
      const ids = { T: spread(tenantIds, n), S: spread(subscriptionIds, n), E: `seed_${n * 9973}`, D: items[n].id };
      times.push(
        await millisecondsOf(() =>
          call(
            server,
            route.replace(/\b[TSED]\b/, (letter) => ids[letter]),
          ),
        ),
      );
    }
    rows[route] = { p95: times.sort((a, b) => a - b)[37] };
  }
  return rows;
}

/** Look-ups and throughput with 5 million deliveries and 50,000 subscriptions stored. */
export const stored = ({ seconds }) =>
  withRig(async (rig) => {
    const seeded = await seedRig(rig, { subscriptions: 50_000, tenants: 10_000, events: 1_000_000 });
    const rows = await timeLookUps(rig.server, seeded);
    await rig.server.stop('SIGTERM');
    const single = async (database) =>
      (await measure(productCommand('serve'), WORKLOADS.single, { seconds, database })).perSecond;
    return {
      ...rows,
      'single, empty': { perSecond: await single() },
      'single, full': { perSecond: await single(rig.postgres) },
    };
  });

/** A million dead letters of 100 subscriptions, replayed. */
export const replay = () =>
  withRig(async (rig) => {
    await seedRig(rig, { subscriptions: 100, tenants: 10, events: 100_000, mix: { dead: 100 } });
    const start = () => call(rig.server, '/replays', { all_tenants: true, select: 'dead', since: EVER });
    const answerMs = await millisecondsOf(start);
    const ms = await millisecondsOf(() => rig.untilReceived(1_000_000));
    return [
      {
        answerMs,
        seconds: Math.round(ms / 1000),
        perSecond: Math.round(1e9 / ms),
        peakMB: Math.round(rig.server.peakMegabytes()),
      },
    ];
  });

/** Every screen of the console, in Chromium, on a million deliveries. */
export const screens = () =>
  withRig(async (rig) => {
    await seedRig(rig, { subscriptions: 2000, tenants: 1000, events: 500_000 });
    await call(rig.server, '/event-types/task.created', { description: 'A task was created.' }, 'PUT');
    return timeScreens(rig.server.url, ADMIN_KEY, { runs: 3 });
  });

/** The `steady` workload while retention works through half a million expired events. */
export const expiry = ({ seconds }) =>
  withRig(async (rig) => {
    await rig.server.stop('SIGTERM');
    await seedRig(rig, {
      subscriptions: 100,
      events: 500_000,
      newestDaysAgo: 100,
      oldestDaysAgo: 110,
      mix: { dead: 2 },
    });
    const { p50, p99 } = await measure(productCommand('serve'), WORKLOADS.steady, { seconds, database: rig.postgres });
    return [
      { p50, p99, stillExpired: Number(rig.postgres.sql(`select count(*) from events where event_id like 'seed%'`)) },
    ];
  });
