import fc from 'fast-check';
import { decodeKeys, encodeKeys, idOf, keyAt, keyOf, timeOfKey } from './keys.js';

const LARGEST = 2n ** 63n - 1n;
const key = fc.bigInt(0n, LARGEST).map(String);

describe('a cursor', () => {
  it('gives back its keys, and only to a list with as many', () => {
    const property = fc.property(fc.array(key, { minLength: 1, maxLength: 3 }), (keys) => {
      expect(decodeKeys(encodeKeys(keys), keys.length)).toEqual(keys);
      expect(decodeKeys(encodeKeys(keys), keys.length + 1)).toBeUndefined();
    });
    fc.assert(property);
  });

  it('is refused unless it is the one spelling of a key that fits a bigint', () => {
    const text = fc.string({
      unit: fc.constantFrom(...'0078ff'.repeat(10), 'F', '-', '\n'),
      minLength: 15,
      maxLength: 17,
    });
    const property = fc.property(text, (cursor) => {
      const keys = decodeKeys(cursor, 1);
      return !keys || (BigInt(keys[0]!) <= LARGEST && encodeKeys(keys) === cursor);
    });
    fc.assert(property);
  });
});

describe('a key', () => {
  it('has an id that names nothing of another kind', () => {
    const property = fc.property(key, (key) => {
      expect(keyOf('replay', idOf('replay', key))).toBe(key);
      expect(() => keyOf('subscription', idOf('replay', key))).toThrow('no such subscription');
    });
    fc.assert(property);
  });

  it('keeps its time, and stays a bigint for any time', () => {
    const time = new Date('2026-06-12T10:00:00.123Z');
    expect(timeOfKey(keyAt(time))).toEqual(time);
    expect([keyAt(new Date('0001-01-01')), keyAt(new Date('9999-01-01'))]).toEqual(['0', String(LARGEST)]);
  });
});
