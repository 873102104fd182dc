import { breakingChanges } from './breaking-changes.js';

const [text, number, integer] = [{ type: 'string' }, { type: 'number' }, { type: 'integer' }];
const object = (properties: object, required: string[] = []) => ({ type: 'object', properties, required });
const list = (items: object) => ({ type: 'array', items });
const tree = (value: object) => object({ value, children: list({ $ref: '#' }) });

test.each([
  [object({ a: text, b: text }), object({ a: text }), 'data.b is removed'],
  [object({ a: text }, ['a']), object({ a: text }), 'data.a is no longer required'],
  [object({ a: text }), object({ a: number }), 'data.a is retyped from string to number'],
  [object({ a: integer }), object({ a: number }), 'data.a is retyped from integer to number'],
  [object({ a: text }), object({ a: { type: ['string', 'null'] } }), 'data.a is retyped from string to string or null'],
  [object({ a: text }), object({ a: { anyOf: [text, { type: 'null' }] } }), 'data.a is retyped from string to null'],
  [object({ a: { enum: ['x'] } }), object({ a: { enum: [1] } }), 'data.a is retyped from string to integer'],
  [object({ a: list(object({ b: text })) }), object({ a: list(object({})) }), 'data.a[].b is removed'],
  [
    { $ref: '#/$defs/t', $defs: { t: object({ a: text }) } },
    { $ref: '#/$defs/t', $defs: { t: object({}) } },
    'data.a is removed',
  ],
  [{ allOf: [object({ a: text }), object({ b: text })] }, object({ a: text }), 'data.b is removed'],
  [
    { oneOf: [object({ a: text }), object({ b: text })] },
    { oneOf: [object({ a: text }), object({ b: number })] },
    expect.stringMatching(/^data\.[ab] is/),
  ],
  [tree(text), tree(number), 'data.value is retyped from string to number'],
  [object({ a: text }), {}, 'data is retyped from object to anything'],
])('%# breaks subscribers', (before, after, change) => {
  expect(breakingChanges(before, after).map(({ field, message }) => `${field} ${message}`)[0]).toEqual(change);
});

test.each([
  [object({ a: text }), object({ a: text, b: text }, ['a', 'b'])],
  [object({ a: number }), object({ a: integer })],
  [object({ a: { type: ['string', 'null'] } }), object({ a: text })],
  [object({ a: { type: ['string', 'null'] } }), object({ a: { anyOf: [text, { type: 'null' }] } })],
  [object({ a: { enum: ['x'] } }), object({ a: { enum: ['x', 'y'], description: 'More.' } })],
  [object({ a: object({ b: text }) }), { ...object({ a: { $ref: '#/$defs/a' } }), $defs: { a: object({ b: text }) } }],
  [
    { oneOf: [object({ a: text }), object({ b: text })] },
    { oneOf: [object({ b: text }), object({ a: text, c: text })] },
  ],
  [tree(text), { ...tree(text), description: 'A tree.' }],
])('%# is safe', (before, after) => expect(breakingChanges(before, after)).toEqual([]));

test.each([
  ['data.*', (type: string) => ({ additionalProperties: { type } })],
  ['data./^a/', (type: string) => ({ patternProperties: { '^a': { type } } })],
  ['data[1]', (type: string) => ({ prefixItems: [{}, { type }] })],
])('a retyped %s is breaking', (field, schemaOf) =>
  expect(breakingChanges(schemaOf('string'), schemaOf('number'))).toEqual([
    { field, message: 'is retyped from string to number' },
  ]),
);

test('a list of types is the same as their union', () => {
  const union = { anyOf: [{ type: 'number' }, { type: 'null' }] };
  expect(breakingChanges(union, { type: ['integer', 'number', 'null'] })).toEqual([]);
  expect(breakingChanges(union, { type: ['number', 'string'] })).toHaveLength(1);
});
