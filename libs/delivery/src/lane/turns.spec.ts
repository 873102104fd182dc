import { setImmediate as nextTurn } from 'node:timers/promises';
import { Turns } from './turns.js';

test('what does not fit into a turn goes in the next ones, and greedy lanes alternate', async () => {
  const turns = new Turns();
  const started: string[] = [];
  const lane = (name: string, left: number) =>
    function pump() {
      for (; left && turns.allows(pump); left--) started.push(name);
    };
  lane('a', 600)();
  lane('b', 300)();
  expect(started).toHaveLength(256);
  while (started.length < 900) await nextTurn();
  expect(started.indexOf('b')).toBeLessThan(started.lastIndexOf('a'));
});

test('a deferred lane does not wait behind lanes with a backlog', async () => {
  const turns = new Turns();
  let backlog = 2000;
  for (let lane = 0; lane < 5; lane++) {
    const pump = () => {
      while (backlog && turns.allows(pump)) backlog--;
    };
    pump();
  }
  const resume = jest.fn();
  turns.defer(resume);
  await nextTurn();
  expect([resume.mock.calls.length, backlog > 0]).toEqual([1, true]);
});

test('deferred lanes do not take the ration of one that waits', async () => {
  const turns = new Turns();
  const greedy = () => {
    while (turns.allows(() => {}));
  };
  greedy();
  let isServed = false;
  turns.defer(greedy);
  turns.allows(() => (isServed = turns.allows(() => {})));
  await nextTurn();
  expect(isServed).toBe(true);
});
