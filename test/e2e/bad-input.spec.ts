import SwaggerParser from '@apidevtools/swagger-parser';
import fc from 'fast-check';
import { connect } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import type { Api } from '../support/api.js';
import { DnsServer } from '../support/dns-server.js';
import { cleanUp, install, type Server } from '../support/hookwright.js';
import {
  fetchDocument,
  furnish,
  type Operation,
  operationsOf,
  parametersOf,
  refuseEvents,
  requestTo,
} from '../support/operations.js';
import { type Receiver, startReceiver } from '../support/receiver.js';

let api: Api;
let server: Server;
let dns: DnsServer;
let receiver: Receiver;
let operations: Operation[];

beforeAll(async () => {
  // It knows no name, so nothing that happens to be a URL leads anywhere.
  dns = await DnsServer.start();
  server = await (await install()).serve({ DNS_SERVERS: dns.address });
  ({ api } = server);
  receiver = await startReceiver(refuseEvents);
  operations = operationsOf(await SwaggerParser.dereference(await fetchDocument(api.url)));
});
afterAll(() => Promise.all([cleanUp(), dns.close()]));

const TEXTS = [
  ...['', ' ', '\0', '😀', `'"; --`, '%', ':scope', '__proto__', '********', 'a\r\nb', 'x'.repeat(3000), 'https://['],
  ...['0', '-1', '1e3', '99999999999999999999', '7fffffffffffffff', 'ffffffffffffffff', '7fffffffffffffff'.repeat(2)],
  ...[
    'sub_7fffffffffffffff',
    '0000-01-01T00:00:00+23:59',
    '9999-12-31T23:59:60.999999999-23:59',
    '2026-02-30T00:00:00Z',
  ],
];

/** As JSON text, since some of them have no other form. */
const VALUES = [
  ...TEXTS.map((text) => JSON.stringify(text)),
  ...[
    'null',
    'true',
    '0',
    '-1',
    '1.5',
    '2147483648',
    '1e999',
    '"\\ud800"',
    '[]',
    '[null]',
    '[[1]]',
    '["\\u0000"]',
    '{}',
  ],
  ...['{"__proto__":{"a":1}}', '{"constructor":null}', '{"toString":1}', '{"\\u0000":1}', '{"data":{"$in":7}}'],
  '['.repeat(5000) + ']'.repeat(5000),
];

const HOLE = '<hole>';

/** A copy of the body for each field that the schema has, at any depth, with a hole in that field's place. */
function withHoles(schema: any, body: any): any[] {
  if (schema.items?.properties) return [HOLE, ...withHoles(schema.items, body?.[0])].map((item) => [item]);
  const inner = [schema, ...(schema.allOf ?? schema.oneOf ?? schema.anyOf ?? [])].find((part) => part.properties);
  const required = Object.fromEntries((inner?.required ?? []).map((name: string) => [name, 'x']));
  return Object.entries<any>(inner?.properties ?? {}).flatMap(([name, field]) =>
    [HOLE, ...withHoles(field, body?.[name])].map((value) => ({ ...required, ...body, [name]: value })),
  );
}

async function hostileRequests(operation: Operation) {
  const { path, body } = requestTo(operation, await furnish(api, receiver));
  const encoded = [...TEXTS.map(encodeURIComponent), '%ff', '%', '%ed%a0%80'];
  const requests: { path: string; body: unknown }[] = [];
  for (const { name } of parametersOf(operation, 'query')) {
    requests.push(...[...encoded, `1&${name}=2`].map((text) => ({ path: `${path}?${name}=${text}`, body })));
  }
  for (const { name } of parametersOf(operation, 'path')) {
    const ids = [
      ...encoded,
      ...['sub_', 'dlv_', 'dead_', 'rpl_', 'key_'].flatMap((prefix) => [16, 32].map((n) => prefix + '7'.repeat(n))),
    ];
    requests.push(...ids.map((id) => ({ path: operation.template.replace(`{${name}}`, id), body })));
  }
  if (body) {
    const shapes = [HOLE, ...withHoles(operation.spec.requestBody.content['application/json'].schema, body)];
    const random = fc.sample(fc.json({ maxDepth: 2, stringUnit: 'binary' }), 3);
    for (const shape of shapes) {
      requests.push(
        ...[...VALUES, ...random].map((value) => ({
          path,
          body: JSON.stringify(shape).replace(`"${HOLE}"`, () => value),
        })),
      );
    }
  }
  return requests;
}

test('no value in any field, parameter or cursor of any route gives a 500', async () => {
  const faults: string[] = [];
  let count = 0;
  const queue = [...operations];
  const sweep = async () => {
    for (let operation; (operation = queue.pop());) {
      for (const { path, body } of await hostileRequests(operation)) {
        const answer = await api.call(operation.method, path, body);
        const explained =
          answer.body?.code && answer.body.detail && (answer.status !== 422 || answer.body.errors.length);
        if (answer.status >= 500 || (answer.status >= 400 && !explained)) {
          faults.push(
            `${answer.status} ${operation.method} ${path.slice(0, 150)} ${JSON.stringify(body)?.slice(0, 250)}`,
          );
        }
        count++;
      }
    }
  };
  await Promise.all(Array.from({ length: 6 }, sweep));
  expect(faults).toEqual([]);
  expect(count).toBeGreaterThan(4000);
  expect(server.log).not.toMatch(/"level":"error"|background task failed/);
}, 180_000);

test.each([
  ['an unknown route', 'GET', '/nothing', 404, 'not_found'],
  ['an unknown method', 'PUT', '/events', 404, 'not_found'],
  ['a broken escape', 'GET', '/events/%zz', 400, 'malformed'],
  ['an unknown parameter', 'GET', '/events?tenant=acme', 422, 'invalid'],
])('%s is a problem document', async (_, method, path, status, code) => {
  const answer = await api.call(method, path);
  expect(answer).toMatchObject({ status, body: { status, code } });
  expect(answer.headers.get('content-type')).toContain('application/problem+json');
});

test.each([
  [400, 'not HTTP at all\r\n\r\n'],
  [431, `GET /healthz HTTP/1.1\r\nHost: a\r\nX: ${'x'.repeat(20_000)}\r\n\r\n`],
])('what cannot be read as a request gets a %i problem document', async (status, request) => {
  const socket = connect(Number(new URL(api.url).port), '127.0.0.1');
  socket.write(request);
  expect(JSON.parse((await readText(socket)).split('\r\n\r\n')[1])).toMatchObject({ status, code: 'malformed' });
});

test.each(['application/x-www-form-urlencoded', 'text/plain', 'application/json; charset=UTF-8'])(
  'a body is read as JSON when its Content-Type is %j',
  async (type) => {
    const event = { tenant_id: 'acme', event_type: 'a', data: 1 };
    expect(await api.call('POST', '/events', event, { 'content-type': type })).toMatchObject({ status: 202 });
  },
);

test('a Content-Type that is no media type is named as the cause', async () => {
  const { body } = await api.call('POST', '/events', {}, { 'content-type': 'json' });
  expect(body).toMatchObject({ status: 400, detail: expect.stringContaining('Content-Type') });
});
