import { readdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, run, say, SetupError } from './terminal.js';

const ENTRY = join(ROOT, 'dist/apps/cli/src/main.js');
const SOURCES = ['apps', 'libs', 'package.json', 'package-lock.json', 'tsconfig.json', 'nest-cli.json'];
const NOT_A_SOURCE = /^(node_modules|dist|\..*|.*\.spec\.ts)$/;

export function ensureBuild() {
  const lastEdit = Math.max(...SOURCES.map((source) => modifiedAt(join(ROOT, source))));
  if (modifiedAt(ENTRY) > lastEdit) return;

  say('Building.');
  const startedAt = new Date();
  if (!run(['npm', 'run', '--silent', 'build'])) {
    // The compiler writes its output even when it reports errors.
    rmSync(ENTRY, { force: true });
    throw new SetupError('The build failed.');
  }
  // A source saved while the build ran must count as newer.
  utimesSync(ENTRY, startedAt, startedAt);
}

/** For a folder, the time of its newest source; 0 if nothing is there. */
function modifiedAt(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.mtimeMs ?? 0;
  const names = readdirSync(path).filter((name) => !NOT_A_SOURCE.test(name));
  return Math.max(0, ...names.map((name) => modifiedAt(join(path, name))));
}
