import { compileSchema } from './compile.js';

const check = (schema: object, value: unknown) => compileSchema(schema)(value, JSON.stringify(value).length, 'data');

test.each([
  [
    { properties: { a: { items: { properties: { 'b/c': { type: 'string' } } } } } },
    { a: [{}, { 'b/c': 1 }] },
    'data.a[1].b/c',
  ],
  [{ required: ['id'] }, {}, 'data.id'],
  [{ required: ['toString'] }, {}, 'data.toString'],
  [{ additionalProperties: false }, { extra: 1 }, 'data.extra'],
  [{ format: 'email' }, 'nobody', 'data'],
  [
    { uniqueItems: true },
    [
      { a: 1, b: 2 },
      { b: 2, a: 1 },
    ],
    'data',
  ],
  [{ properties: { a: { pattern: '^a$' }, b: { pattern: '^b$' } } }, { a: 'a', b: 'a' }, 'data.b'],
  [
    {
      $schema: 'http://json-schema.org/draft-07/schema#',
      items: [{ $ref: '#/definitions/n' }],
      definitions: { n: { type: 'number' } },
    },
    ['x'],
    'data[0]',
  ],
  [{ minimum: 1, exclusiveMinimum: true }, 1, 'data'],
  [
    { properties: { next: { $ref: '#' } }, required: ['id'] },
    { id: 1, next: { id: 2, next: {} } },
    'data.next.next.id',
  ],
])('%j refuses %j at %s', (schema, value, field) => expect(check(schema, value)?.field).toBe(field));

test.each([
  [{ type: 'string', nullable: true }, null],
  [{ format: 'made-up', 'x-note': 1 }, 'anything'],
  [{ properties: { definitions: { type: 'number' }, $ref: { type: 'string' } } }, { definitions: 1, $ref: 'text' }],
  [{ const: { $ref: 'https://example.com' } }, { $ref: 'https://example.com' }],
])('%j accepts %j', (schema, value) => expect(check(schema, value)).toBeUndefined());

const doubling = Object.fromEntries(
  Array.from({ length: 40 }, (_, n) => [`d${n}`, { allOf: Array(2).fill({ $ref: `#/$defs/d${n + 1}` }) }]),
);

test.each([
  [{ type: 'text' }, /not a valid JSON Schema: \/type/],
  [{ properties: { a: 5 } }, /not a valid JSON Schema: \/properties\/a/],
  [{ $ref: 'https://example.com/schema.json' }, /only references within the document/],
  [{ $ref: '#/$defs/missing' }, /does not exist/],
  [{ $ref: '#' }, /itself without end/],
  [{ pattern: '(' }, /pattern that cannot be used/],
  [{ pattern: '^(a)\\1$' }, /back-references/],
  [{ $async: true }, /\$async/],
  [{ $ref: '#/$defs/d0', $defs: { ...doubling, d40: {} } }, /more than 5000 subschemas to one value/],
])('%# is refused with its cause', (schema, cause) => expect(() => compileSchema(schema)).toThrow(cause));

// Each of these would run for years if it took more than linear time.
test('a pattern that backtracks for ever elsewhere', () =>
  expect(check({ pattern: '^(a+)+$' }, `${'a'.repeat(5000)}!`)).toBeDefined());

test('recursion that doubles at each level', () => {
  const value = JSON.parse('['.repeat(100) + ']'.repeat(100));
  expect(check({ allOf: [{ items: { $ref: '#' } }, { items: { $ref: '#' } }] }, value)?.message).toMatch(
    /too many steps/,
  );
});

test('unique items among very many', () => {
  expect(
    check(
      { uniqueItems: true },
      Array.from({ length: 100_000 }, (_, n) => [n]),
    ),
  ).toBeUndefined();
});
