import { addToOutbox, Client, createOutbox, RawJson } from '@hookwright/sdk';
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import pg from 'pg';
import { ADMIN_KEY } from '../support/keys.js';
import { millisecondsOf, range, withRig } from './rig.mjs';
import { median } from './throughput.mjs';
import { call } from './yardstick/measure.mjs';
import { productCommand, scratchDir } from './yardstick/services.mjs';
import { sampleData } from './yardstick/workloads.mjs';

const EVENTS = 50_000;
const TENANTS = 100;

const samples = range(200).map((variant) => sampleData(variant));
const eventOf = (n, tenant_id = `t${n % TENANTS}`) => ({
  tenant_id,
  event_type: 'order.paid',
  data: new RawJson(samples[n % 200]),
});
const clientOf = ({ server }) => new Client({ url: server.url, key: ADMIN_KEY });
const perSecond = (count, ms) => Math.round((count * 1000) / ms);

function hookwright({ server }, ...args) {
  const [node, ...command] = productCommand(...args);
  return promisify(execFile)(node, command, { env: { HOOKWRIGHT_URL: server.url, HOOKWRIGHT_API_KEY: ADMIN_KEY } });
}

async function medianMs(times, work) {
  const all = [];
  for (const n of range(times)) all.push(await millisecondsOf(() => work(n)));
  return median(all);
}

/** Times `send` until it returns, and until all that it sent has arrived. */
async function timeSending(rig, send, count = EVENTS) {
  const before = rig.received;
  const sentMs = await millisecondsOf(send);
  const restMs = await millisecondsOf(() => rig.untilReceived(before + count));
  return { acceptedPerSecond: perSecond(count, sentMs), deliveredPerSecond: perSecond(count, sentMs + restMs) };
}

const withTenants = (work) => () =>
  withRig(async (rig) => {
    for (const n of range(TENANTS)) await rig.subscribe(`t${n}`);
    return work(rig);
  });

export const INTERFACES = {
  sdk: withTenants(async (rig) => {
    const client = clientOf(rig);
    const oneByOne = async () => {
      for (const n of range(2000)) await client.publish(eventOf(n));
    };
    const inBatches = async () => {
      for (let left = EVENTS; left; left -= 1000) await client.publishBatch(range(1000).map((n) => eventOf(n)));
    };
    return {
      'one by one': await timeSending(rig, oneByOne, 2000),
      'batches of 1,000': await timeSending(rig, inBatches),
    };
  }),

  cli: withTenants(async (rig) => {
    const file = join(scratchDir(), 'events.jsonl');
    const line = (n) => `{"tenant_id":"t${n % TENANTS}","event_type":"order.paid","data":${samples[n % 200]}}\n`;
    writeFileSync(file, range(EVENTS).map(line).join(''));
    return {
      'publish a file': await timeSending(rig, () => hookwright(rig, 'publish', file)),
      'publish one': {
        ms: await medianMs(5, () => hookwright(rig, 'publish', '--tenant', 't0', '--type', 'a', '--data', '1')),
      },
      '--help': { ms: await medianMs(5, () => hookwright(rig, '--help')) },
    };
  }),

  relay: withTenants(async (rig) => {
    const application = new pg.Client(rig.postgres.url);
    await application.connect();
    await createOutbox(application);
    await application.query('begin');
    for (const n of range(EVENTS)) await addToOutbox(application, eventOf(n));
    await application.query('commit');
    await application.end();
    return [await timeSending(rig, () => hookwright(rig, 'relay', '--once', '--database-url', rig.postgres.url))];
  }),

  pull: () =>
    withRig(async (rig) => {
      const path = `/webhook-subscriptions/${(await rig.subscribe('puller', { transport: 'pull' })).id}`;
      const client = clientOf(rig);
      async function pull(count) {
        for (let left = count; left > 0;) {
          const { items } = await call(rig.server, `${path}/pull`, { max: 256, wait_seconds: 5 });
          await call(rig.server, `${path}/ack`, {
            results: items.map(({ delivery_id }) => ({ delivery_id, status_code: 200 })),
          });
          left -= items.length;
        }
      }
      for (let left = EVENTS; left; left -= 1000)
        await client.publishBatch(range(1000).map((n) => eventOf(n, 'puller')));
      const backlogMs = await millisecondsOf(() => pull(EVENTS));
      const ms = await medianMs(50, (n) => Promise.all([pull(1), client.publish(eventOf(n, 'puller'))]));
      return {
        'a backlog, one puller': { perSecond: perSecond(EVENTS, backlogMs) },
        'one event, to its acknowledgement': { ms },
      };
    }),

  'start-up': () =>
    withRig(async ({ server }) => {
      const times = [];
      while (times.length < 5) {
        await server.stop('SIGTERM');
        times.push(await millisecondsOf(() => server.start()));
      }
      return [{ readyMs: median(times), residentMB: server.residentMegabytes().join(' + ') }];
    }),

  idle: withTenants(async ({ server, postgres, redis }) => {
    const services = Object.entries({ server, postgres, redis });
    // Lanes linger, and the compiler is still at work, for a few seconds.
    await sleep(10_000);
    const before = services.map(([, service]) => service.cpuSeconds());
    await sleep(20_000);
    const share = ([name, service], index) => [
      name,
      { percentOfACore: Math.round((service.cpuSeconds() - before[index]) * 50) / 10 },
    ];
    return Object.fromEntries(services.map(share));
  }),
};
