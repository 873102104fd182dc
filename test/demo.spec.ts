import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { ROOT } from './support/hookwright.js';

test('the demo tells its story from real deliveries', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ['scripts/demo/main.js'], { cwd: ROOT });
  expect(stdout.match(/(?<=log +)\w+( after \d)?/g)).toEqual([
    'active',
    'succeeded after 1',
    'succeeded after 2',
    'dead after 3',
    'succeeded after 4',
    'dead',
  ]);
  expect(stdout).toContain('dead letters left: 0');
  expect(stdout.match(/signature valid/g)).toHaveLength(7);
});
