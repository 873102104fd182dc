import { keyOf } from '@hookwright/common';
import { HEALTH } from '../../libs/subscriptions/src/health.js';
import { sharedServer, subscriber } from './rig.js';

const shared = sharedServer();
let key: string;
let path: string;

const addPending = (from: number, to: number) =>
  shared.database.query(
    `insert into pending (event_key, subscription_key, position) select key_at(now()) + n, $1, n from generate_series($2::int, $3) n`,
    [key, from, to],
  );

beforeAll(async () => {
  const paused = await subscriber(shared.api, undefined, { paused: true });
  [key, path] = [keyOf('subscription', paused.id), paused.path];
  await addPending(1, 100_005);
  await shared.database.query('analyze pending');
});

test("a neighbour's health is read without going through the backlog", async () => {
  const neighbour = keyOf('subscription', (await subscriber(shared.api)).id);
  const [row] = await shared.database.query(`explain (analyze, buffers, format json) ${HEALTH}`, [[neighbour]]);
  const { Plan } = row['QUERY PLAN'][0];
  expect(Plan['Shared Hit Blocks'] + Plan['Shared Read Blocks']).toBeLessThan(50);
});

test('a huge backlog is counted in full, and counted again', async () => {
  const { api, database } = shared;
  expect(await api.get(path)).toMatchObject({ pending_count: 100_005, dead_letter_count: 0 });
  await addPending(100_006, 100_010);
  await api.untilHas(path, { pending_count: 100_010 });
  await database.query('delete from pending');
  expect(await api.get(path)).toMatchObject({ pending_count: 0 });
});
