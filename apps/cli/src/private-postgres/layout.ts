import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

export interface Layout {
  cluster: string;
  /** A cluster is made here and then moved, so an interrupted first start leaves no half of one. */
  staging: string;
  password: string;
  log: string;
  /** The claims of Hookwright processes on this data folder. */
  claims: string;
  /** Held by every PostgreSQL process that works in this data folder. */
  busyLock: string;
}

interface PidFile {
  pid: number;
  port: number;
  startedAt: number;
  ready: boolean;
}

export function layoutOf(dataDir: string): Layout {
  return {
    cluster: resolve(dataDir, 'postgres'),
    staging: resolve(dataDir, 'postgres.new'),
    password: resolve(dataDir, 'postgres.password'),
    log: resolve(dataDir, 'postgres.log'),
    claims: resolve(dataDir, 'claims'),
    busyLock: resolve(dataDir, 'postgres.lock'),
  };
}

export function clusterVersion({ cluster }: Layout): number | undefined {
  return Number(readIfPresent(join(cluster, 'PG_VERSION'))) || undefined;
}

export function pidFilePath({ cluster }: Layout): string {
  return join(cluster, 'postmaster.pid');
}

/** Undefined if the file is absent or, as after a power cut, holds no pid. */
export function readPidFile(layout: Layout): PidFile | undefined {
  const [pid, , startedAt, port, , , , status] = readIfPresent(pidFilePath(layout)).split('\n');
  if (!(Number(pid) > 0)) return undefined;
  return { pid: Number(pid), port: Number(port), startedAt: Number(startedAt), ready: status?.trim() === 'ready' };
}

function readIfPresent(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return '';
    throw error;
  }
}
