import { outputClosed } from './terminal/output.js';

/** Aborts when a command that runs until it is stopped should wind up. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  const stop = (): void => controller.abort();
  // The handlers stay: under npm, one Ctrl-C arrives twice.
  process.on('SIGINT', stop).on('SIGTERM', stop).on('SIGHUP', stop);
  outputClosed.addEventListener('abort', stop);
  // A terminal that was closed fails every write, which must not end the winding up.
  process.stderr.on('error', stop);
  return controller.signal;
}
