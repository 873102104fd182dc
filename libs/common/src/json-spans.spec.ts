import fc from 'fast-check';
import { parseJsonObject } from './json-body.js';
import { bytesOf, childSpans } from './json-spans.js';

const space = fc.constantFrom('', ' ', '\r\n\t');
const awkward = fc.string({ unit: fc.constantFrom(...'"\\{}[],: é😀') });
const value = fc.oneof(
  fc
    .tuple(fc.oneof(fc.jsonValue({ stringUnit: 'binary' }), fc.array(awkward)), fc.nat(2))
    .map(([json, indent]) => JSON.stringify(json, null, indent)),
  fc.constantFrom('1.10', '-0', '1E+999', '9007199254740993', '"\\ud800"', '"\\\\"'),
);

const depthOf = (json: unknown): number =>
  typeof json === 'object' && json ? 1 + Math.max(0, ...Object.values(json).map(depthOf)) : 0;

describe('slicing JSON', () => {
  it("gives each of an array's items as it was written, with its depth", () => {
    const property = fc.property(fc.array(value), space, (items, gap) => {
      const json = Buffer.from(`${gap}[${gap}${items.join(`${gap},${gap}`)}${gap}]`);
      const found = childSpans(json, 0).map((span) => [bytesOf(json, span).toString(), span.depth]);
      expect(found).toEqual(items.map((item) => [item, depthOf(JSON.parse(item))]));
    });
    fc.assert(property);
  });

  it("gives each of an object's members, the last of two with one name, also after a byte-order mark", () => {
    const member = fc.tuple(fc.oneof(awkward, fc.constantFrom('data', '__proto__')), value);
    const property = fc.property(fc.array(member), space, fc.constantFrom('', '\ufeff'), (members, gap, mark) => {
      const inner = members.map(([name, text]) => `${gap}${JSON.stringify(name)}${gap}:${gap}${text}${gap}`);
      const { bytes, spans } = parseJsonObject(Buffer.from(`${mark}${gap}{${inner.join()}}${gap}`));
      expect([...spans].map(([name, span]) => [name, bytesOf(bytes, span).toString()])).toEqual([...new Map(members)]);
    });
    fc.assert(property);
  });
});
