import { spawnSync } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export const isInteractive = Boolean(process.stdin.isTTY && process.stderr.isTTY);

/** A failure whose message says all there is to say. */
export class SetupError extends Error {}

// Everything goes to standard error, which leaves standard output to the command that follows.
export function say(message) {
  console.error(`setup: ${message}`);
}

/** Reports a `SetupError` without its stack. */
export async function runSetup(steps) {
  try {
    await steps();
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    say(error.message);
    process.exitCode = 1;
  }
}

/** Runs a command in the project's folder, and tells whether it succeeded. */
export function run([program, ...args], env = {}) {
  const { status, signal, error } = spawnSync(program, args, {
    cwd: ROOT,
    env: { ...process.env, ...env },
    stdio: [isInteractive ? 'inherit' : 'ignore', process.stderr, process.stderr],
  });
  if (error) say(error.message);
  if (signal === 'SIGINT') throw new SetupError('Interrupted.');
  return status === 0;
}

/** With nobody to ask, the answer is yes. */
export async function confirm(question) {
  if (!isInteractive) return true;
  process.stderr.write(`setup: ${question} [Y/n] `);
  const lines = createInterface({ input: process.stdin });
  try {
    for await (const answer of lines) return /^(y|yes|)$/i.test(answer.trim());
    return false;
  } finally {
    lines.close();
  }
}
