import { setTimeout as sleep } from 'node:timers/promises';
import { startReceiver } from '../support/receiver.js';
import { seed } from '../support/seed.js';
import { until } from '../support/until.js';
import { countRows, holdLocks, sharedServer, subscriber, untilCount } from './rig.js';

const shared = sharedServer();

const sumOf = (series: any[], field: string) => series.reduce((sum, point) => sum + point[field], 0);

test('counts are exact before the roll-up and after it, in all, by tenant and by subscription', async () => {
  const { api, database } = shared;
  const good = await subscriber(api);
  const dying = await subscriber(api, () => 500, { tenant_id: good.tenant, retry_schedule: [] });
  const retrying = await subscriber(api, () => 500, { retry_schedule: [3600] });
  const release = await holdLocks(database, 'lock table stats in share mode');
  await api.publishMany(good.tenant, 30);
  await api.publishMany(retrying.tenant, 4);
  await until('every try', async () => (await countRows(database, 'attempts')) === 64);

  const check = async () => {
    for (const [query, delivered, failed, waiting_for_retry, dead] of [
      ['', 30, 34, 4, 30],
      [`tenant_id=${good.tenant}`, 30, 30, 0, 30],
      [`subscription_id=${dying.id}`, 0, 30, 0, 30],
      [`tenant_id=${retrying.tenant}&since=${new Date(Date.now() - 600_000).toISOString()}`, 0, 4, 4, 0],
      ['tenant_id=nobody', 0, 0, 0, 0],
    ]) {
      const { totals, series } = await api.get(`/stats?${query}`);
      const counts = { delivered, failed, waiting_for_retry, dead };
      expect({ query, ...totals }).toMatchObject({ query, ...counts });
      for (const [field, count] of Object.entries(counts)) expect(sumOf(series, field)).toBe(count);
    }
  };
  await check();
  expect(await countRows(database, 'stats')).toBe(0);
  await release();
  await until('the roll-up', async () => (await countRows(database, 'tallies')) === 0);
  await check();

  const owner = await api.as('subscriber', retrying.tenant);
  expect((await owner.get('/stats')).totals).toMatchObject({ delivered: 0, failed: 4 });
  expect((await owner.call('GET', `/stats?subscription_id=${good.id}`)).status).toBe(404);
});

test('percentiles follow the durations in the log', async () => {
  const { api } = shared;
  const { tenant } = await subscriber(api, ({ json }) => sleep(json.data.n < 18 ? 60 : 600, 200));
  await api.publishMany(tenant, 20);
  const deliveries = await untilCount(api, `/deliveries?tenant_id=${tenant}&status=succeeded`, 20);
  const attempts = await Promise.all(deliveries.map(({ id }) => api.all(`/deliveries/${id}/attempts`)));
  const durations = attempts.map(([{ duration_ms }]) => duration_ms).sort((a, b) => a - b);
  const { p50, p95, p99 } = (await api.get(`/stats?tenant_id=${tenant}`)).totals.latency_ms;
  for (const ratio of [p50 / durations[9], p95 / durations[18], p99 / durations[19]])
    expect(Math.abs(ratio - 1)).toBeLessThan(0.14);
});

test('a series has no gaps and a bounded length, whatever the range', async () => {
  const { api, database } = shared;
  await seed(database, { url: (await startReceiver()).url, events: 500, oldestDaysAgo: 20, mix: {} });
  const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString();
  for (const since of [daysAgo(21), daysAgo(400), '0001-01-01T00:00:00Z']) {
    const { series, totals, interval_seconds } = await api.get(`/stats?tenant_id=seed-0&since=${since}`);
    expect([totals.delivered, sumOf(series, 'delivered')]).toEqual([500, 500]);
    expect(series.length).toBeLessThanOrEqual(101);
    expect(Date.parse(series.at(-1).time) - Date.parse(series[0].time)).toBe(
      (series.length - 1) * interval_seconds * 1000,
    );
  }
  for (const query of ['since=9999-12-31T23:59:59Z', 'until=0001-01-01T00:00:00Z'])
    expect((await api.get(`/stats?${query}`)).totals).toMatchObject({ delivered: 0, latency_ms: { p50: null } });
  expect((await api.call('GET', `/stats?since=${daysAgo(1)}&until=${daysAgo(2)}`)).status).toBe(422);
});
