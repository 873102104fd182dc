import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';

export interface Account {
  uid: number;
  gid: number;
}

/** Whom to run PostgreSQL as, since it refuses root. Undefined means the current user. */
export function postgresAccount(cluster?: string): Account | undefined {
  if (process.getuid?.() !== 0) return undefined;

  const owner = cluster === undefined ? undefined : statSync(cluster, { throwIfNoEntry: false });
  if (owner && owner.uid !== 0) return { uid: owner.uid, gid: owner.gid };

  const account = lookUp('postgres') ?? lookUp('nobody');
  if (!account) throw new Error('PostgreSQL does not run as root, and there is no "postgres" or "nobody" user.');
  return account;
}

function lookUp(name: string): Account | undefined {
  const id = (flag: string): number => Number(execFileSync('id', [flag, name], { encoding: 'utf8', stdio: 'pipe' }));
  try {
    return { uid: id('-u'), gid: id('-g') };
  } catch {
    return undefined;
  }
}

/**
 * The path by which a child reaches `folder`, given that it inherits the open folder as descriptor 3.
 * Linux resolves the descriptor's link without looking at the folders above it, so another account can
 * work below /root with no permission loosened and no capability, mount or namespace.
 */
export function pathForChild(folder: string, account: Account | undefined): string {
  return account && process.platform === 'linux' ? '/proc/self/fd/3' : folder;
}
