// Makes a fresh clone ready to `serve` or `test`. It runs before `npm ci`, so it imports only Node's own modules.
import { ensureBuild } from './build.js';
import { ensurePackages } from './packages.js';
import { ensurePrograms } from './programs.js';
import { runSetup } from './terminal.js';

await runSetup(async () => {
  ensurePackages();
  ensureBuild();
  await ensurePrograms(process.argv[2]);
});
