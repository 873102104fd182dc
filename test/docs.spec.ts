import { execFile } from 'node:child_process';
import { readFileSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ADMIN_KEY, cleanUp, install, ROOT } from './support/hookwright.js';
import { scratchDir } from './support/processes.js';
import { startReceiver } from './support/receiver.js';

afterEach(cleanUp);

/** Runs a page's shell examples that call the API, against this test's own server and receiver. */
async function runExamples(page: string) {
  const [server, receiver] = await Promise.all([(await install()).serve(), startReceiver()]);
  const blocks = [...readFileSync(join(ROOT, page), 'utf8').matchAll(/```sh\n(.*?)```/gs)].map(([, block]) => block);
  const script = blocks
    .filter((block) => /curl |AUTH=/.test(block))
    .join('\n')
    .replaceAll('http://127.0.0.1:8080', server.url)
    .replaceAll('http://127.0.0.1:3000', receiver.url);
  const cwd = scratchDir();
  mkdirSync(join(cwd, '.hookwright'));
  writeFileSync(join(cwd, '.hookwright/admin-key'), ADMIN_KEY);
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
  const strict = 'set -e -o pipefail; curl() { command curl --silent --show-error --fail-with-body "$@"; }';
  const { stdout } = await promisify(execFile)('bash', ['-c', `${strict}\n${script}`], { cwd });
  return { stdout, receiver };
}

test("the README's first screen delivers a webhook", async () => {
  const { receiver } = await runExamples('README.md');
  expect((await receiver.untilEvent('task-1-created')).json.data).toEqual({ title: 'Hello' });
});

test('the examples of docs/contracts.md work', async () => {
  const { receiver } = await runExamples('docs/contracts.md');
  expect((await receiver.untilEvent('task-1-renamed')).json.event_type).toBe('task.updated.v2');
});

test('the examples of docs/delivery-options.md work', async () => {
  const { stdout, receiver } = await runExamples('docs/delivery-options.md');
  expect(stdout).toContain('"acknowledged":1');
  await receiver.untilEvent('task-7-deleted');
  expect((await receiver.untilEvent('job-42-done')).path).toBe('/jobs/42');
});
