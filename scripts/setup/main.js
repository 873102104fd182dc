// Makes a fresh clone ready to `serve` or `test`. It runs before `npm ci`, so it imports only Node's own modules.
import { ensureBuild } from './build.js';
import { ensurePackages } from './packages.js';
import { ensurePrograms } from './programs.js';
import { say, SetupError } from './terminal.js';

try {
  ensurePackages();
  ensureBuild();
  await ensurePrograms(process.argv[2]);
} catch (error) {
  if (!(error instanceof SetupError)) throw error;
  say(error.message);
  process.exitCode = 1;
}
