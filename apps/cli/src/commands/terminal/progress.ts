import { harmless, note } from './output.js';

const CLEAR_LINE = '\r\x1b[K';
const { stderr } = process;
const EVERY_MS = stderr.isTTY ? 200 : 10_000;

/** Runs long work beside a line on stderr, which a terminal shows in place and a log gets now and then. */
export async function withProgress<Result>(describe: () => string, work: () => Promise<Result>): Promise<Result> {
  const show = (): unknown => (stderr.isTTY ? stderr.write(CLEAR_LINE + harmless(describe())) : note(describe()));
  const timer = setInterval(show, EVERY_MS);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    if (stderr.isTTY) stderr.write(CLEAR_LINE);
  }
}
