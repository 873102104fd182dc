// Each install builds the last commit from nothing, which takes minutes: `npm run test:git-install`.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execFileSync } from 'node:child_process';
import { cleanUp, ROOT } from '../support/hookwright.js';
import { scratchDir } from '../support/processes.js';
import { expectToWork, watchedNpm } from './installed.js';

jest.setTimeout(600_000);
afterAll(cleanUp);

const commit = execFileSync('git', ['rev-parse', 'HEAD'], { cwd: ROOT, encoding: 'utf8' }).trim();
const GIT_URL = `git+${pathToFileURL(ROOT)}#${commit}`;

test.concurrent('as the dependency of a project', async () => {
  const { npm, expectNoAnalytics } = await watchedNpm();
  const project = scratchDir();
  writeFileSync(join(project, 'package.json'), '{"name":"shop","version":"1.0.0"}');
  await npm(project, 'install', GIT_URL);
  await expectNoAnalytics(project);
  await expectToWork(join(project, 'node_modules/.bin/hookwright'));
});

test.concurrent('globally, by way of the tarball that the refusal of a direct install names', async () => {
  const { npm } = await watchedNpm();
  const folder = scratchDir();
  const globally = ['--global', '--prefix', join(folder, 'global')];
  await expect(npm(folder, 'install', GIT_URL, ...globally, '--loglevel', 'error')).rejects.toThrow('Pack it first');
  await npm(folder, 'install', `./${await npm(folder, 'pack', '--silent', GIT_URL)}`, ...globally);
  await expectToWork(join(folder, 'global/bin/hookwright'));
});
