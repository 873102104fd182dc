import { Membership } from './membership.js';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

function memberAmong(busyLanes: (number | null)[]) {
  const run = jest.fn().mockResolvedValue(busyLanes.map((busy_lanes) => ({ busy_lanes, elder: false })));
  const membership = new Membership({ run } as any);
  /** Gives whether the beat may remove peers. */
  const beatAfter = async (ms: number) => {
    jest.advanceTimersByTime(ms);
    await membership.renew(0);
    return run.mock.lastCall[1][2];
  };
  return { membership, beatAfter };
}

test('after an outage it takes no peer for dead until they have had time to renew', async () => {
  const { beatAfter } = memberAmong([0]);
  const beats = async () => [await beatAfter(1100), await beatAfter(1100), await beatAfter(1100)];
  expect(await beatAfter(0)).toBe(false);
  expect(await beats()).toEqual([false, false, true]);
  await beatAfter(10_000);
  expect(await beats()).toEqual([false, false, true]);
});

test('its lease is no longer current a second before a peer could take it', async () => {
  const { membership, beatAfter } = memberAmong([]);
  await beatAfter(0);
  jest.advanceTimersByTime(4999);
  expect(membership.isCurrent).toBe(true);
  jest.advanceTimersByTime(1);
  expect(membership.isCurrent).toBe(false);
});

test('a lease that was renewed after a long silence proves nothing about the time before', async () => {
  const { membership, beatAfter } = memberAmong([]);
  await beatAfter(0);
  const before = performance.now();
  await beatAfter(1000);
  expect(membership.isUnbrokenSince(before)).toBe(true);
  await beatAfter(7000);
  expect([membership.isUnbrokenSince(before), membership.isUnbrokenSince(performance.now())]).toEqual([false, true]);
});

test.each([
  ['an idle peer gets half', [0], 10, 5],
  ['a small lead stands', [9], 11, 0],
  ['a single lane stays', [0, 0], 1, 0],
  ['a peer that is stopping gets nothing', [null], 10, 0],
])('of its busy lanes, %s', async (_, peers, own, surplus) => {
  const { membership, beatAfter } = memberAmong(peers);
  await beatAfter(0);
  expect(membership.surplus(own)).toBe(surplus);
});
