import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chown, mkdir, open, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pathForChild } from './account.js';
import { type Instance, launch } from './launch.js';
import type { Layout } from './layout.js';

const USER = 'hookwright';

export async function createCluster(instance: Instance): Promise<void> {
  const { layout, account } = instance;
  if ((await readdir(layout.cluster).catch(() => [])).length > 0) {
    throw new Error(`${layout.cluster} is not a PostgreSQL cluster. Move it away to start with an empty database.`);
  }

  const password = randomBytes(32).toString('base64url');
  await writeFile(layout.password, password, { mode: 0o600, flush: true });
  await rm(layout.staging, { recursive: true, force: true });
  await mkdir(layout.staging, { mode: 0o700 });
  // A copy that initdb's account may read.
  const passwordCopy = join(layout.staging, 'password');
  await writeFile(passwordCopy, password, { mode: 0o600 });
  if (account) for (const path of [passwordCopy, layout.staging]) await chown(path, account.uid, account.gid);

  const staging = pathForChild(layout.staging, account);
  const initdb = await launch(instance, {
    program: 'initdb',
    folder: layout.staging,
    args: [
      `--pgdata=${staging}/cluster`,
      `--pwfile=${staging}/password`,
      `--username=${USER}`,
      '--auth=scram-sha-256',
      '--encoding=UTF8',
      // The C locale exists everywhere, and no system upgrade changes its order under an index.
      '--locale=C',
      '--no-instructions',
    ],
  });
  if ((await initdb.exited) !== 0) throw new Error(`Could not create the private database:\n${await initdb.output()}`);

  await rename(join(layout.staging, 'cluster'), layout.cluster);
  await syncFolder(dirname(layout.cluster));
  await rm(layout.staging, { recursive: true });
}

/** A cluster that root restored from a backup belongs to root, and PostgreSQL opens only its own. */
export async function adoptCluster({ layout, account }: Instance): Promise<void> {
  if (!account || (await stat(layout.cluster)).uid === account.uid) return;
  execFileSync('chown', ['-RH', `${account.uid}:${account.gid}`, layout.cluster]);
}

export async function connectionUrl(layout: Layout, port: number): Promise<string> {
  const password = (await readFile(layout.password, 'utf8')).trim();
  // Spelled out, so that a PGSSLMODE meant for another server does not apply.
  return `postgres://${USER}:${password}@127.0.0.1:${port}/postgres?sslmode=disable`;
}

async function syncFolder(path: string): Promise<void> {
  const folder = await open(path);
  await folder.sync().finally(() => folder.close());
}
