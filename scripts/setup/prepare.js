// Builds before `npm pack`, and in the clone that npm makes to install from a git URL.
// `npm ci` skips it: its callers build when they are ready to, and the Dockerfile has no sources yet at that point.
import { ensureBuild } from './build.js';
import { ensurePackages } from './packages.js';

// npm hands the options of `npm install --global` and `npm pack --dry-run` down to the commands below.
for (const option of ['global', 'location', 'dry_run']) delete process.env[`npm_config_${option}`];

ensurePackages();
ensureBuild();
