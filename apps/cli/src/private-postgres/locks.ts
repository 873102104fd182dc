// A lock here is a named pipe that its holders keep open. The kernel knows whether anyone still does,
// so unlike a pid file it is not fooled by `kill -9`, a reboot or a reused pid. Node has no flock.
import { execFileSync } from 'node:child_process';
import { randomInt, randomUUID } from 'node:crypto';
import { closeSync, constants, existsSync, mkdirSync, openSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const CLAIM_TRIES = 5;

/** Returns a descriptor. The lock is held until it, and every copy that a child inherited, is closed. */
export function hold(lock: string): number {
  if (!existsSync(lock)) execFileSync('mkfifo', ['-m', '600', lock]);
  return openSync(lock, constants.O_RDONLY | constants.O_NONBLOCK);
}

export function isHeld(lock: string): boolean {
  try {
    closeSync(openSync(lock, constants.O_WRONLY | constants.O_NONBLOCK));
    return true;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENXIO' || code === 'ENOENT') return false;
    throw error;
  }
}

/** Returns the function that gives the claim up, or undefined if a living process has it. */
export async function claimExclusively(folder: string): Promise<(() => void) | undefined> {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (let tries = 0; tries < CLAIM_TRIES; tries++) {
    const release = tryToClaim(folder);
    if (release) return release;
    // Two that start together may both step back; a random wait lets one of them through.
    await sleep(randomInt(10, 150));
  }
  return undefined;
}

// Each contender takes its own lock before it looks at the others', so two can never both win.
function tryToClaim(folder: string): (() => void) | undefined {
  const own = join(folder, randomUUID());
  let descriptor: number;
  try {
    descriptor = hold(own);
  } catch (error) {
    const sweptByWinner = (error as NodeJS.ErrnoException).syscall === 'open' && !existsSync(own);
    if (sweptByWinner) return undefined;
    throw error;
  }
  const release = (): void => {
    rmSync(own, { force: true });
    closeSync(descriptor);
  };

  const others = readdirSync(folder)
    .map((name) => join(folder, name))
    .filter((lock) => lock !== own);
  if (others.some(isHeld)) {
    release();
    return undefined;
  }
  for (const stale of others) rmSync(stale, { force: true });
  return release;
}
