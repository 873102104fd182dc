import { resolve } from 'node:path';
import { postgresAccount } from './account.js';
import { adoptCluster, connectionUrl, createCluster } from './cluster.js';
import { clusterVersion, type Layout, layoutOf, readPidFile } from './layout.js';
import { claimExclusively, isHeld } from './locks.js';
import { stopLeftovers } from './postmaster.js';
import { requirePostgres } from './programs.js';
import { Supervisor } from './supervisor.js';

interface PrivatePostgres {
  url: string;
  stop(): Promise<void>;
}

/** Starts the cluster in `<dataDir>/postgres`, creating it the first time. */
export async function startPrivatePostgres(dataDir: string): Promise<PrivatePostgres> {
  const layout = layoutOf(dataDir);
  const release = await claimExclusively(layout.claims);
  if (!release) {
    throw new Error(
      `Another Hookwright is already using ${resolve(dataDir)}. Stop it, or set HOOKWRIGHT_DATA_DIR to another folder.`,
    );
  }

  let supervisor: Supervisor | undefined;
  let stopped: Promise<void> | undefined;
  const stop = (): Promise<void> => (stopped ??= Promise.resolve(supervisor?.stop()).finally(release));
  try {
    supervisor = await startCluster(layout);
    return { url: await connectionUrl(layout, supervisor.port), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** The URL of the private database, if it is running now. */
export async function privatePostgresUrl(dataDir: string): Promise<string | undefined> {
  const layout = layoutOf(dataDir);
  const server = isHeld(layout.busyLock) ? readPidFile(layout) : undefined;
  return server?.ready ? connectionUrl(layout, server.port) : undefined;
}

async function startCluster(layout: Layout): Promise<Supervisor> {
  const major = clusterVersion(layout);
  const account = postgresAccount(layout.cluster);
  const instance = { layout, account, bin: requirePostgres({ major, account }).bin };

  await stopLeftovers(layout);
  await (major ? adoptCluster(instance) : createCluster(instance));
  return Supervisor.start(instance);
}
