import fc from 'fast-check';
import { parseJsonObject } from './json-body.js';
import { bytesOf, scanJson, skipSpace } from './json-spans.js';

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
      const found = scanJson(json, gap.length).children.map((span) => [bytesOf(json, span).toString(), span.depth]);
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

describe('checking JSON', () => {
  const succeeds = (work: () => unknown) => {
    try {
      return work() !== false;
    } catch (error) {
      if ((error as Error).name !== 'SyntaxError') throw error;
      return false;
    }
  };
  const agreesWithParse = (text: string) => {
    const json = Buffer.from(text);
    const scanned = succeeds(() => skipSpace(json, scanJson(json, skipSpace(json, 0)).end) === json.length);
    expect([text, scanned]).toEqual([text, succeeds(() => void JSON.parse(json.toString()))]);
  };
  const piece = fc.constantFrom(
    ...'"\\{}[],:-+.0129eEuabfnx/ \t\n\r\v\f\0\x1f\x7f\xa0é',
    ...['true', 'false', 'null', 'nul', '""', '"a":', '\\u00', '\\u00e9', '\ufeff'],
  );

  it('accepts what JSON.parse accepts, among values that were damaged in one place', () => {
    const property = fc.property(
      value,
      fc.nat(),
      fc.nat(2),
      fc.array(piece, { maxLength: 2 }),
      (text, n, cut, added) => {
        const at = n % (text.length + 1);
        agreesWithParse(text.slice(0, at) + added.join('') + text.slice(at + cut));
      },
    );
    fc.assert(property, { numRuns: 5000 });
  });

  it('and among short runs of its punctuation, bare or inside a container or a string', () => {
    const frame = fc.constantFrom(['', ''], ['[', ']'], ['{"a":', '}'], ['{', '}'], ['"', '"']);
    const property = fc.property(frame, fc.array(piece, { maxLength: 5 }), ([before, after], pieces) =>
      agreesWithParse(before + pieces.join('') + after),
    );
    fc.assert(property, { numRuns: 10_000 });
  });

  it('measures any depth without recursion', () => {
    const json = Buffer.from('['.repeat(500_000) + ']'.repeat(500_000));
    expect(scanJson(json, 0).children).toEqual([{ start: 1, end: json.length - 1, depth: 499_999 }]);
  });

  it('stops one past the most children asked for', () => {
    expect(scanJson(Buffer.from('[1,2,3,4,'), 0, 2).children).toHaveLength(3);
  });
});
