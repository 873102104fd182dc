import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isInteractive } from './terminal.js';

/** The package managers that this user can run, in the order to try them. */
export function availableManagers(finder) {
  return [apt, homebrew, conda].flatMap((manager) => manager(finder) ?? []);
}

const isRoot = () => process.getuid?.() === 0;

function apt({ findProgram }) {
  if (!findProgram('apt-get') || !(isRoot() || findProgram('sudo'))) return undefined;
  // With no terminal, sudo must fail instead of waiting for a password.
  const sudo = isInteractive ? ['sudo'] : ['sudo', '-n'];
  const aptGet = [...(isRoot() ? [] : sudo), 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get'];
  return {
    column: 'apt',
    refresh: [...aptGet, 'update'],
    install: (packages) => [...aptGet, 'install', '-y', '--no-install-recommends', ...packages],
    warning: 'apt may also start these as system services, which Hookwright does not use.',
  };
}

function homebrew({ findProgram }) {
  if (!findProgram('brew') || isRoot()) return undefined;
  return { column: 'brew', install: (packages) => ['brew', 'install', ...packages] };
}

function conda({ findProgram, condaPrefix }) {
  const program = ['micromamba', 'mamba', 'conda'].find(findProgram);
  if (!program) return undefined;
  const prefix = condaPrefix();
  const action = existsSync(join(prefix, 'conda-meta')) ? 'install' : 'create';
  return {
    column: 'conda',
    install: (packages) => [
      program,
      action,
      '-y',
      '-p',
      prefix,
      '--override-channels',
      '-c',
      'conda-forge',
      ...packages,
    ],
  };
}
