import { setTimeout as sleep } from 'node:timers/promises';

type Truthy<T> = Exclude<T, false | 0 | '' | null | undefined>;

const TIMED_OUT = Symbol('timed out');

/** Polls until `probe` gives a truthy value, and returns that. A probe that throws is tried again. */
export async function until<T>(what: string, probe: () => T | Promise<T>, ms = 20_000): Promise<Truthy<T>> {
  let timer: NodeJS.Timeout | undefined;
  // Raced against the probe too, so that one that hangs still fails by name.
  const deadline = new Promise<typeof TIMED_OUT>((resolve) => (timer = setTimeout(resolve, ms, TIMED_OUT)));
  let lastError: any;
  try {
    for (let pause = 5; ; pause = Math.min(pause * 2, 50)) {
      try {
        const value = await Promise.race([probe(), deadline]);
        if (value === TIMED_OUT) break;
        if (value) return value as Truthy<T>;
      } catch (error) {
        lastError = error;
      }
      if ((await Promise.race([sleep(pause), deadline])) === TIMED_OUT) break;
    }
  } finally {
    clearTimeout(timer);
  }
  const reason = lastError ? `; last error: ${lastError.message || lastError.code || lastError}` : '';
  throw new Error(`Gave up after ${ms} ms waiting for ${what}${reason}`, { cause: lastError });
}
