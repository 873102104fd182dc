import { cleanUp, install, newTenant, type Server } from '../support/hookwright.js';
import { startReceiver } from '../support/receiver.js';
import { until } from '../support/until.js';
import { fileOf, launch, run, runJson, settingsFor } from './run.js';

let server: Server;
beforeAll(async () => (server = await (await install()).serve()));
afterAll(cleanUp);

const DATA = '{"z":1, "10":2,"id":9007199254740993,"p":1.10,"a":"x\\u0000y\\ud800","n":"Zoë 😀 $&"}';

const publish = (...args: string[]) => run(settingsFor(server), 'publish', ...args);
const publishJson = (...args: string[]) => runJson(settingsFor(server), 'publish', ...args);
const countOf = async (tenant: string) => (await server.api.all(`/events?tenant_id=${tenant}`)).length;
const linesOf = (tenant_id: string, count: number, data: unknown = {}) =>
  Array.from({ length: count }, () => JSON.stringify({ tenant_id, event_type: 'task.created', data }));

test('data arrives byte for byte, from an option and from a file', async () => {
  const [tenant, receiver] = [newTenant(), await startReceiver()];
  await server.api.subscribe(tenant, receiver.url);
  const one = ['--tenant', tenant, '--type', 'task.created', '--id', 'one', '--data', DATA];
  expect(await publish(...one)).toEqual({ code: 0, stdout: 'Published one; deliveries: 1.\n', stderr: '' });
  expect(await publishJson(...one)).toEqual({ event_id: 'one', duplicate: true, deliveries: 1 });
  const file = fileOf(`\ufeff[\r\n {\r\n  "data": ${DATA}\r\n }\r\n]\r\n`);
  expect(await publishJson(file, '--tenant', tenant, '--type', 'a.b')).toEqual({ published: 1, duplicates: 0 });
  const endings = (await receiver.untilRequests(2)).map(({ body }) => body.toString().split('"data":')[1]);
  expect(endings).toEqual([`${DATA}}`, `${DATA}}`]);
});

test('a file goes beyond both limits of a batch, and a second run adds nothing', async () => {
  const tenant = newTenant();
  const file = fileOf([...linesOf(tenant, 2100), ...linesOf(tenant, 12, 'x'.repeat(1_000_000))].join('\n'));
  expect(await publishJson(file)).toEqual({ published: 2112, duplicates: 0 });
  expect(await publishJson(file)).toEqual({ published: 0, duplicates: 2112 });
  expect(await countOf(tenant)).toBe(2112);
});

test('a pipe is published as it flows, and a run that was killed is finished by the next', async () => {
  const tenant = newTenant();
  const lines = linesOf(tenant, 30).map((line) => `${line}\n`);
  const first = launch(settingsFor(server), 'publish');
  first.child.stdin.write(lines.slice(0, 20).join(''));
  await until('the first events', async () => (await countOf(tenant)) === 20);
  first.child.kill('SIGKILL');

  const second = launch(settingsFor(server), 'publish', '-');
  second.child.stdin.end(lines.join(''));
  expect(await second.ended).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Published 10 events; .* 20 /) });
  expect(await countOf(tenant)).toBe(30);
});

test.each([
  ['is not JSON', () => '{"data":}', 'it is not valid JSON'],
  ['the server finds invalid', (tenant_id: string) => JSON.stringify({ tenant_id, data: 1 }), 'event_type is required'],
  ["is another tenant's", () => linesOf('someone-else', 1)[0], 'There is no such tenant'],
])('a line that %s is named, and mending it loses and doubles nothing', async (_, badLine, reason) => {
  const tenant = newTenant();
  const { key } = await server.api.as('publisher', tenant);
  const lines = ['', ...linesOf(tenant, 9)];
  const outcome = await publish(fileOf(lines.with(4, badLine(tenant)).join('\n')), '--key', key);
  expect(outcome).toEqual({
    code: 1,
    stdout: 'Published 3 events.\n',
    stderr: expect.stringContaining(`line 5: ${reason}`),
  });
  expect(await publishJson(fileOf(lines.join('\n')), '--key', key)).toEqual({ published: 6, duplicates: 3 });
});

test('of two bad lines the earlier is named, though the server finds the later first', async () => {
  const file = fileOf('{"event_id":"a","data":1}\n{"event_id":"a","data":2}\n{"event_id":"b"}');
  const { stdout, stderr } = await publish(file, '--tenant', newTenant(), '--type', 'a.b', '--json');
  expect(JSON.parse(stdout)).toEqual({ published: 1, duplicates: 0 });
  expect(JSON.parse(stderr)).toEqual({ code: 'event_conflict', detail: expect.stringContaining('line 2: event_id') });
});

test('a missing file and contradictory options are named', async () => {
  const outcomes = await Promise.all([
    publish('absent.json'),
    publish('a.json', '--data', '1'),
    publish('--data', '{'),
  ]);
  expect(outcomes).toMatchObject([
    { code: 1, stderr: expect.stringContaining('absent.json cannot be read') },
    { code: 2, stderr: expect.stringContaining('not both') },
    { code: 2, stderr: expect.stringContaining('must be JSON') },
  ]);
});
