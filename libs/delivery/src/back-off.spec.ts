import { readSettings } from '@hookwright/config';
import fc from 'fast-check';
import { nextWaitMs, retryAfterMs } from './back-off.js';

const schedules = fc.array(fc.integer({ min: 1, max: 86_400_000 }), { maxLength: 30 });
const randoms = fc.double({ min: 0, max: 1, maxExcluded: true, noNaN: true });

test('each wait is lengthened by at most a fifth, and the schedule then ends', () => {
  fc.assert(
    fc.property(schedules, randoms, (schedule, random) => {
      schedule.forEach((wait, tries) => {
        const next = nextWaitMs(schedule, tries, 0, random)!;
        expect(next).toBeGreaterThanOrEqual(wait);
        expect(next).toBeLessThanOrEqual(Math.ceil(wait * 1.2));
      });
      expect(nextWaitMs(schedule, schedule.length, 0, random)).toBeUndefined();
    }),
  );
});

test('Retry-After is a floor: it never shortens a wait, nor adds a try', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 100_000 }), fc.nat(200_000), randoms, (wait, floor, random) => {
      expect(nextWaitMs([wait], 0, floor, random)).toBe(Math.max(floor, nextWaitMs([wait], 0, 0, random)!));
      expect(nextWaitMs([wait], 1, floor, random)).toBeUndefined();
    }),
  );
});

test('deliveries that failed together are spread out', () => {
  expect(new Set(Array.from({ length: 100 }, () => nextWaitMs([60_000], 0))).size).toBeGreaterThan(50);
});

test('the default schedule is 15 tries over three days, and never speeds up', () => {
  const schedule = readSettings({}).retryScheduleMs;
  expect(schedule).toHaveLength(14);
  expect(schedule.reduce((sum, wait) => sum + wait) / 86_400_000).toBeCloseTo(3, 0);
  expect(schedule).toEqual([...schedule].sort((a, b) => a - b));
});

const NOW = Date.parse('2027-01-01T12:00:00Z');

test.each([
  ['5', 5000],
  [' 5 ', 5000],
  ['Fri, 01 Jan 2027 12:00:30 GMT', 30_000],
  ['Friday, 01-Jan-27 12:00:30 GMT', 30_000],
  ['Fri Jan  1 12:00:30 2027', 30_000],
  ['Fri, 01 Jan 2027 11:00:00 GMT', 0],
  ['-1', 0],
  ['soon', 0],
  ['', 0],
  ['999999999', 3_600_000],
  ['9'.repeat(400), 3_600_000],
])('Retry-After: %j', (header, expected) => expect(retryAfterMs(header, NOW)).toBe(expected));

test('whatever a receiver puts in Retry-After, the wait is between nothing and an hour', () => {
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.double().map(String), fc.date().map(String)), (header) => {
      const wait = retryAfterMs(header, NOW);
      expect(wait >= 0 && wait <= 3_600_000).toBe(true);
    }),
  );
});
