// The set-up script imports this file from the build, so that both look in the same places.
import { spawnSync } from 'node:child_process';
import { accessSync, constants, existsSync, readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { type Account, postgresAccount } from './account.js';

interface PostgresPrograms {
  /** The folder that holds `postgres`, `initdb` and the clients. */
  bin: string;
  major: number;
}

interface Wanted {
  /** The version of an existing cluster, which no other can open. */
  major?: number;
  account?: Account;
}

const OLDEST_MAJOR = 14;
const HOMEBREW_PREFIXES = ['/opt/homebrew', '/usr/local', '/home/linuxbrew/.linuxbrew'];

/** Where the set-up script puts conda-forge packages. Not in root's home, which PostgreSQL's account cannot enter. */
export function condaPrefix(): string {
  return process.getuid?.() === 0 ? '/opt/hookwright/tools' : join(homedir(), '.local/share/hookwright/tools');
}

export function findProgram(name: string): string | undefined {
  return programFolders()
    .map((folder) => join(folder, name))
    .find(isExecutable);
}

export function findPostgres({ major, account = postgresAccount() }: Wanted = {}): PostgresPrograms | undefined {
  for (const bin of postgresFolders()) {
    const found = majorVersion(bin, account);
    if (found >= OLDEST_MAJOR && found === (major ?? found)) return { bin, major: found };
  }
  return undefined;
}

export function requirePostgres(wanted: Wanted = {}): PostgresPrograms {
  const programs = findPostgres(wanted);
  if (programs) return programs;

  const problem = wanted.major
    ? `The private database was made by PostgreSQL ${wanted.major}, and no programs of that version were found.`
    : `The private database needs the programs of PostgreSQL ${OLDEST_MAJOR} or newer, and none were found.`;
  throw new Error(
    `${problem} Install them with \`${installCommand(wanted.major)}\`, or set HOOKWRIGHT_DATABASE_URL to a running server.`,
  );
}

function installCommand(major?: number): string {
  const pinned = (separator: string): string => (major ? `postgresql${separator}${major}` : 'postgresql');
  if (findProgram('apt-get')) return `${process.getuid?.() === 0 ? '' : 'sudo '}apt-get install ${pinned('-')}`;
  if (findProgram('brew') || process.platform === 'darwin') return `brew install ${pinned('@')}`;
  const conda = ['mamba', 'conda'].find(findProgram) ?? 'micromamba';
  return `${conda} create -p ${condaPrefix()} --override-channels -c conda-forge ${pinned('=')}`;
}

function programFolders(): string[] {
  const onPath = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  // Debian puts some servers in /usr/sbin, which is not on an ordinary user's PATH.
  return [...onPath, '/usr/sbin', join(condaPrefix(), 'bin')];
}

function postgresFolders(): Set<string> {
  const folders = [
    ...programFolders(),
    ...versionedFolders('/usr/lib/postgresql', /^\d+$/),
    ...versionedFolders('/usr', /^pgsql-\d+$/),
    ...HOMEBREW_PREFIXES.flatMap((prefix) => versionedFolders(join(prefix, 'opt'), /^postgresql(@\d+)?$/)),
  ];
  return new Set(
    folders
      .map((folder) => join(folder, 'postgres'))
      .filter(isExecutable)
      .map((program) => dirname(realpathSync(program)))
      .filter((bin) => isExecutable(join(bin, 'initdb'))),
  );
}

/** The `bin` folders of installations that stand side by side, newest first. */
function versionedFolders(parent: string, pattern: RegExp): string[] {
  return (existsSync(parent) ? readdirSync(parent) : [])
    .filter((name) => pattern.test(name))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((name) => join(parent, name, 'bin'));
}

/** Asked as the account that will run it, so that programs out of its reach are passed over (as version 0). */
function majorVersion(bin: string, account: Account | undefined): number {
  const { stdout } = spawnSync(join(bin, 'postgres'), ['--version'], { ...account, cwd: '/', encoding: 'utf8' });
  return Number(/\(PostgreSQL\) (\d+)/.exec(stdout ?? '')?.[1] ?? 0);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
