import { availableManagers } from './package-managers.js';
import { confirm, run, say, SetupError } from './terminal.js';

// What each purpose needs, and the package that has it. A manager without one has no column in that row.
const PROGRAMS = [
  { name: 'postgres', for: ['serve', 'test'], apt: 'postgresql', brew: 'postgresql@17', conda: 'postgresql' },
  { name: 'redis-server', for: ['test'], apt: 'redis-server', brew: 'redis', conda: 'redis-server' },
  { name: 'pgbouncer', for: ['test'], apt: 'pgbouncer', brew: 'pgbouncer' },
  { name: 'openssl', for: ['test'], apt: 'openssl', brew: 'openssl', conda: 'openssl' },
  { name: 'chromium', for: ['test'], apt: 'chromium', brew: 'chromium' },
  { name: 'curl', for: ['test'], apt: 'curl', brew: 'curl', conda: 'curl' },
  { name: 'pgrep', for: ['test'], apt: 'procps', conda: 'procps-ng' },
  { name: 'python3', for: ['test'], apt: 'python3', brew: 'python', conda: 'python' },
];

export async function ensurePrograms(purpose) {
  const hasOwnDatabase = process.env.HOOKWRIGHT_DATABASE_URL || process.env.HOOKWRIGHT_DATABASE_URL_FILE;
  if (purpose === 'serve' && hasOwnDatabase) return;

  // The server's own finder, so that the two cannot disagree.
  const finder = await import('../../dist/apps/cli/src/private-postgres/programs.js');
  const isMissing = ({ name }) => !(name === 'postgres' ? finder.findPostgres() : finder.findProgram(name));
  let missing = PROGRAMS.filter((program) => program.for.includes(purpose)).filter(isMissing);
  if (missing.length === 0) return;

  say(`Not found: ${namesOf(missing)}.`);
  // A manager may fail, or have too old a PostgreSQL; the next one gets what is still missing.
  for (const manager of availableManagers(finder)) {
    const packages = missing.flatMap((program) => program[manager.column] ?? []);
    if (packages.length === 0) continue;
    await install(manager, packages);
    missing = missing.filter(isMissing);
    if (missing.length === 0) return;
  }
  throw new SetupError(`Could not install ${namesOf(missing)}. Install what is missing on your PATH and try again.`);
}

async function install(manager, packages) {
  const command = manager.install(packages);
  say(`To install: ${command.join(' ')}`);
  if (manager.warning) say(manager.warning);
  if (!(await confirm('Run it now?'))) throw new SetupError('Nothing was installed.');

  // One unreachable repository fails the refresh, and is no reason not to try.
  if (manager.refresh) run(manager.refresh);
  run(command);
}

function namesOf(programs) {
  return programs.map(({ name }) => name).join(', ');
}
