import { readdirSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, run, say, SetupError } from './terminal.js';

/** A build empties dist/ first and writes this last, so one that failed or was interrupted leaves none. */
const LAST_OUTPUT = join(ROOT, 'dist/console/index.html');
const SOURCES = ['apps', 'libs', 'package.json', 'package-lock.json', 'tsconfig.json', 'nest-cli.json'];
const NOT_A_SOURCE = /^(node_modules|dist|\..*|.*\.spec\.ts)$/;

export function ensureBuild() {
  const lastEdit = Math.max(...SOURCES.map((source) => modifiedAt(join(ROOT, source))));
  if (modifiedAt(LAST_OUTPUT) > lastEdit) return;

  say('Building.');
  const startedAt = new Date();
  if (!run(['npm', 'run', '--silent', 'build'])) throw new SetupError('The build failed.');
  // A source saved while the build ran must count as newer.
  utimesSync(LAST_OUTPUT, startedAt, startedAt);
}

/** For a folder, the time of its newest source; 0 if nothing is there. */
function modifiedAt(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.mtimeMs ?? 0;
  const names = readdirSync(path).filter((name) => !NOT_A_SOURCE.test(name));
  return Math.max(0, ...names.map((name) => modifiedAt(join(path, name))));
}
