import { HookwrightError } from '@hookwright/sdk';
import { CommanderError } from 'commander';
import { note, type OutputOptions } from './output.js';

export const EXIT = { failed: 1, usage: 2, unavailable: 3, denied: 4 } as const;

export const EXIT_CODES_HELP = `
Exit codes: 0 done, 1 failed or refused, 2 wrong usage, 3 server unavailable,
4 key missing or not allowed.`;

/** An error whose message is complete, and which decides the exit code. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly code: string = 'failed',
    readonly exitCode: number = EXIT.failed,
  ) {
    super(message);
  }
}

export const misuse = (message: string): Failure => new Failure(message, 'usage', EXIT.usage);

export function failureOf(error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (!(error instanceof HookwrightError)) return new Failure((error as Error).message);
  const denied = error.status === 401 || error.status === 403;
  const unavailable = error.isTransient || !error.problem;
  return new Failure(error.message, error.code, unavailable ? EXIT.unavailable : denied ? EXIT.denied : EXIT.failed);
}

/** Says what ended a command, and gives its exit code. */
export function report(error: unknown, { json }: OutputOptions): number {
  // Commander has printed its own message, or the help that was asked for.
  if (error instanceof CommanderError) return error.exitCode && EXIT.usage;
  const { code, message, exitCode } = failureOf(error);
  const problem = error instanceof HookwrightError ? error.problem : undefined;
  if (json) note(JSON.stringify({ ...problem, code, detail: message }));
  // Advice from a failed start has several lines. What a server or a file said stays on one.
  else if (error instanceof HookwrightError || error instanceof Failure) note(`hookwright: ${message}`);
  else for (const line of `hookwright: ${message}`.split('\n')) note(line);
  return exitCode;
}
