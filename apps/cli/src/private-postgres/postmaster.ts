import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathForChild } from './account.js';
import { type Instance, launch, type Launched } from './launch.js';
import { type Layout, pidFilePath, readPidFile } from './layout.js';
import { isHeld } from './locks.js';

export const FAST_SHUTDOWN = 'SIGINT';

const POLL_MS = 20;
// A shutdown writes a checkpoint first; this is pg_ctl's patience too.
const SHUTDOWN_TIMEOUT_MS = 60_000;

const SETTINGS = [
  // A password on loopback works in any folder; a socket's path may not be longer than about 100 bytes.
  'listen_addresses=127.0.0.1',
  'unix_socket_directories=',
  // The details of an error quote the failing row, which may be a payload.
  'log_error_verbosity=terse',
  'log_checkpoints=off',
];

export async function unusedPort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** Ends whatever a killed Hookwright left at work in the data folder. */
export async function stopLeftovers(layout: Layout): Promise<void> {
  const deadline = Date.now() + SHUTDOWN_TIMEOUT_MS;
  let signalled: number | undefined;
  while (isHeld(layout.busyLock)) {
    if (Date.now() > deadline) throw new Error(`An earlier PostgreSQL in ${layout.cluster} does not stop.`);
    const server = readPidFile(layout);
    if (server && server.pid !== signalled) {
      signalled = server.pid;
      signalIfAlive(server.pid);
    }
    await sleep(POLL_MS);
  }
}

/** Resolves once it accepts connections. There is no deadline: recovery takes as long as it takes. */
export async function startPostmaster(instance: Instance, port: number): Promise<Launched> {
  const { layout, account } = instance;
  const stale = readPidFile(layout);
  if (!stale) rmSync(pidFilePath(layout), { force: true });

  const settings = [...SETTINGS, `port=${port}`].flatMap((setting) => ['-c', setting]);
  const server = await launch(instance, {
    program: 'postgres',
    folder: layout.cluster,
    args: ['-D', pathForChild(layout.cluster, account), ...settings],
    // Tells PostgreSQL that whoever has the old pid now is not a server. Unlike deleting the pid file,
    // this keeps its shared-memory check against a server that someone started by hand.
    env: stale && { PG_GRANDPARENT_PID: String(stale.pid) },
  });

  while (server.child.exitCode === null && server.child.signalCode === null) {
    const current = readPidFile(layout);
    // In a restarted container the new server may well get the old pid.
    const isNew = current?.pid !== stale?.pid || current?.startedAt !== stale?.startedAt;
    if (current?.ready && current.pid === server.child.pid && isNew) return server;
    await sleep(POLL_MS);
  }
  throw new Error(`The private database did not start:\n${await server.output()}`);
}

function signalIfAlive(pid: number): void {
  try {
    process.kill(pid, FAST_SHUTDOWN);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}
