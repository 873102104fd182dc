import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createAuthority, issueCertificate } from '../support/certificates.js';
import { call, faultsOf, measure } from './yardstick/measure.mjs';
import { productCommand, scratchDir } from './yardstick/services.mjs';
import { WORKLOADS } from './yardstick/workloads.mjs';

const BASELINE = [process.execPath, fileURLToPath(new URL('yardstick/baseline.mjs', import.meta.url))];

function overTls() {
  const authority = createAuthority();
  const file = join(scratchDir(), 'authority.pem');
  writeFileSync(file, authority.cert);
  return {
    tenants: 300,
    tls: { ...issueCertificate(authority, ['127.0.0.1']), origins: 300 },
    env: { NODE_EXTRA_CA_CERTS: file },
  };
}

function gitHubPayloads() {
  const hooks = createRequire(import.meta.url)('@octokit/webhooks-examples');
  return { tenants: 100, samples: hooks.flatMap(({ examples }) => examples.map((example) => JSON.stringify(example))) };
}

const object = (properties) => ({ type: 'object', required: Object.keys(properties), properties });
const line = object({
  sku: { type: 'string', pattern: '^\\w+-\\w+$' },
  title: { type: 'string' },
  cents: { type: 'integer', minimum: 0 },
});
const schema = object({
  seq: { type: 'integer' },
  body: object({ currency: { enum: ['EUR'] }, lines: { type: 'array', items: line } }),
});

/** Those with `against` use something that the baseline lacks, and are compared with its run of that other workload. */
export const THROUGHPUT = {
  ...Object.fromEntries(Object.entries(WORKLOADS).map(([name, workload]) => [name, () => workload])),
  'no-redis': () => ({ ...WORKLOADS.single, redis: false, against: 'single' }),
  https: overTls,
  github: gitHubPayloads,
  megabyte: () => ({ tenants: 20, items: 9000, connections: 8, mostBacklog: 50 }),
  hot: () => ({ tenants: 1 }),
  batch: () => ({ ...WORKLOADS.single, batch: 100, connections: 8, against: 'single' }),
  broad: () => ({ tenants: 20, fanout: 100, connections: 16 }),
  imports: () => ({ ...WORKLOADS.wide, batch: 1000, connections: 4, mostBacklog: 40_000, against: 'single' }),
  ordered: () => ({
    ...WORKLOADS.single,
    subscription: { ordered: true },
    eventFields: (seq) => `"ordering_key":"${seq % 997}",`,
    against: 'single',
  }),
  filters: () => ({
    ...WORKLOADS.single,
    subscription: { filter: { 'data.seq': { $gte: 0 }, 'data.body.currency': { $in: ['EUR', 'USD'] } } },
    against: 'single',
  }),
  schemas: () => ({
    ...WORKLOADS.single,
    prepare: (server) => call(server, '/event-types/order.paid', { description: '', schema }, 'PUT'),
    against: 'single',
  }),
  retries: () => ({ ...WORKLOADS.single, failFirst: true, subscription: { retry_schedule: [1] }, against: 'single' }),
};

export const median = (numbers) => [...numbers].sort((a, b) => a - b)[numbers.length >> 1];

const medians = (rows) =>
  Object.fromEntries(Object.keys(rows[0]).map((column) => [column, median(rows.map((row) => row[column]))]));

/** By workload. One invocation measures each only once, so its ratios share their denominator. */
const baselines = new Map();

/** Both sides in turn, several times. Each column is a median. A lost, doubled or wrong delivery fails the run. */
export async function compare(name, { runs, seconds }) {
  const workload = THROUGHPUT[name]();
  const reference = workload.against ?? name;
  const baseline = baselines.get(reference) ?? baselines.set(reference, []).get(reference);
  const product = [];
  for (let run = 0; run < runs; run++) {
    baseline[run] ??= await measure(BASELINE, THROUGHPUT[reference](), { seconds });
    product[run] = await measure(productCommand('serve'), workload, { seconds, redis: workload.redis });
    if (faultsOf(product[run])) throw new Error(`${name} had faults: ${JSON.stringify(product[run])}`);
  }
  const rows = { baseline: medians(baseline), product: medians(product) };
  if (!workload.rate)
    rows.product.ratio = median(
      product.map((row, run) => Number((row.perSecond / baseline[run].perSecond).toFixed(2))),
    );
  return rows;
}
