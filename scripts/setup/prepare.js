// Builds before `npm pack`, and in the clone that npm makes to install from a git URL.
// `npm ci` skips it: its callers build when they are ready to, and the Dockerfile has no sources yet at that point.
import { ensureBuild } from './build.js';
import { ensurePackages } from './packages.js';
import { ROOT, runSetup, SetupError } from './terminal.js';

await runSetup(() => {
  // npm would install its temporary clone over the folder that it is still filling, and leave that broken.
  if (process.env.npm_config_global === 'true' && /\/git-clone\w+\/$/.test(ROOT)) {
    throw new SetupError(
      'npm cannot build a git URL with --global. Pack it first: npm install --global "./$(npm pack --silent <git URL>)"',
    );
  }
  // npm hands the options of `npm install --global .` and `npm pack --dry-run` down to the commands below.
  for (const option of ['global', 'location', 'dry_run']) delete process.env[`npm_config_${option}`];
  ensurePackages();
  ensureBuild();
});
