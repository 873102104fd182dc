import SwaggerParser from '@apidevtools/swagger-parser';
import addFormats from 'ajv-formats';
import { Ajv2020 } from 'ajv/dist/2020.js';
import type { Answer, Api } from '../support/api.js';
import { cleanUp, install } from '../support/hookwright.js';
import {
  fetchDocument,
  furnish,
  type Operation,
  operationsOf,
  refuseEvents,
  requestTo,
} from '../support/operations.js';
import { type Receiver, startReceiver } from '../support/receiver.js';

let api: Api;
let receiver: Receiver;
let document: any;
/** With references resolved, and every object closed to fields that it does not list. */
let strict: any;

const ajv = addFormats(new Ajv2020({ strict: false, allErrors: true }));

beforeAll(async () => {
  ({ api } = await (await install()).serve());
  receiver = await startReceiver(refuseEvents);
  document = await fetchDocument(api.url);
  strict = structuredClone(document);
  for (const schema of Object.values<any>(strict.components.schemas)) schema.additionalProperties ??= false;
  await SwaggerParser.dereference(strict);
});
afterAll(cleanUp);

function expectValid(what: string, schema: object, value: unknown) {
  expect([what, ajv.validate(schema, value) || ajv.errors]).toEqual([what, true]);
}

function expectDocumented({ id, spec }: Pick<Operation, 'id' | 'spec'>, { status, headers, body, text }: Answer) {
  expect([id, ...Object.keys(spec.responses)]).toContain(String(status));
  const { content } = spec.responses[status];
  if (!content) return expect([id, text]).toEqual([id, '']);
  expectValid(`${id} ${status}`, content[headers.get('content-type')!.split(';')[0]].schema, body);
}

test('the document is valid OpenAPI 3.1', async () => {
  expect(document.openapi).toBe('3.1.0');
  await expect(SwaggerParser.validate(structuredClone(document))).resolves.toBeDefined();
  for (const schema of Object.values<any>(document.components.schemas)) expect(ajv.validateSchema(schema)).toBe(true);
  // It is 3.0's keyword, which 3.1 tools ignore.
  expect(JSON.stringify(document)).not.toContain('"nullable"');
  const ids = operationsOf(document).map(({ id }) => id);
  expect(new Set(ids).size).toBe(ids.length);
});

test('every field has a type', () => {
  const vague = Object.entries<any>(document.components.schemas).flatMap(([name, { properties }]) =>
    Object.entries<any>(properties)
      .filter(([, field]) => [field.type].flat().includes('object') && field.additionalProperties === undefined)
      .map(([field]) => `${name}.${field}`),
  );
  expect(vague).toEqual([]);
});

test('counts are integers, and a payload may be any number', () => {
  const { ReceiptView, PublishEventDto } = document.components.schemas;
  expect(ReceiptView.properties.deliveries.type).toBe('integer');
  expectValid('data', PublishEventDto.properties.data, 1.5);
});

test('each route takes and answers what the document says, and nothing more', async () => {
  await Promise.all(
    operationsOf(strict).map(async (operation) => {
      const { id, method, spec, template } = operation;
      const { path, body } = requestTo(operation, await furnish(api, receiver));
      if (body) expectValid(id, spec.requestBody.content['application/json'].schema, body);
      const answer = await api.call(method, path, body);
      expect([id, String(answer.status)]).toEqual([
        id,
        ...Object.keys(spec.responses).filter((status) => status < '300'),
      ]);
      expectDocumented(operation, answer);

      expectDocumented(operation, await api.withKey('unknown').call(method, path, body));
      if (path !== template)
        expectDocumented(operation, await api.call(method, template.replace(/\{\w+\}/, 'x'), body));
      for (const bad of body ? ['{', { unknown: 1 }] : [])
        expectDocumented(operation, await api.call(method, path, bad));
    }),
  );
});

test.each(['/healthz', '/readyz'])('%s answers what the document says', async (path) => {
  const { schema } = strict.paths[path].get.responses[200].content['application/json'];
  expectValid(path, schema, await (await fetch(api.url + path)).json());
});

test('/docs is a page whose scripts and styles all come from the server', async () => {
  const page = await fetch(`${api.url}/docs`);
  expect(page.headers.get('content-type')).toContain('text/html');
  const assets = [...(await page.text()).matchAll(/<(?:script|link)[^>]* (?:src|href)=["']([^"']+)/g)];
  expect(assets.length).toBeGreaterThan(2);
  for (const [, address] of assets) {
    const url = new URL(address, page.url);
    expect(url.origin).toBe(api.url);
    const response = await fetch(url);
    await response.arrayBuffer();
    expect([address, response.status]).toEqual([address, 200]);
  }
});
