import { createContext, Script, type Context } from 'node:vm';

export class TookTooLong extends Error {}

const RUN = new Script('work()');
let context: Context | undefined;

/**
 * Runs synchronous work and stops it wherever it is, even inside a regular expression, once its time is up.
 * The watchdog costs about 0.1 ms, so this is only for work that might be long.
 */
export function withinTime<Result>(ms: number, work: () => Result): Result {
  context ??= createContext();
  context.work = work;
  try {
    return RUN.runInContext(context, { timeout: ms }) as Result;
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? new TookTooLong() : error;
  } finally {
    context.work = undefined;
  }
}
