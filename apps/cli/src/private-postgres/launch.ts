import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, createReadStream, fstatSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Account } from './account.js';
import type { Layout } from './layout.js';
import { hold } from './locks.js';

/** A data folder, with the programs and the account that run its cluster. */
export interface Instance {
  layout: Layout;
  bin: string;
  account: Account | undefined;
}

export interface Launched {
  child: ChildProcess;
  /** Gives the exit code, or null after a signal. */
  exited: Promise<number | null>;
  /** What the program has logged. */
  output(): Promise<string>;
}

interface Command {
  program: string;
  args: string[];
  /** Handed to the child as descriptor 3; see `pathForChild`. */
  folder: string;
  env?: NodeJS.ProcessEnv;
}

export async function launch({ layout, bin, account }: Instance, command: Command): Promise<Launched> {
  const log = openSync(layout.log, 'a', 0o600);
  const logStart = fstatSync(log).size;
  const folder = openSync(command.folder, 'r');
  const busy = hold(layout.busyLock);
  try {
    const child = spawn(join(bin, command.program), command.args, {
      ...account,
      cwd: '/',
      // Its own process group: Ctrl-C must not reach it while Hookwright still drains.
      detached: true,
      // Neither Hookwright's secrets nor the user's PG… settings are passed on.
      env: { PATH: process.env.PATH, LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH, LC_ALL: 'C', ...command.env },
      stdio: ['ignore', log, log, folder, busy],
    });
    const exited = new Promise<number | null>((resolve) => child.once('exit', resolve));
    await once(child, 'spawn');
    return { child, exited, output: () => text(createReadStream(layout.log, { start: logStart })) };
  } finally {
    for (const descriptor of [log, folder, busy]) closeSync(descriptor);
  }
}
