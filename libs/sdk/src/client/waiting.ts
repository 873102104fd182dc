/** Ends early, and without an error, when the signal aborts. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, signal?.aborted ? 0 : ms);
    signal?.addEventListener('abort', end);
  });
}

/** A quarter of a second, doubling to 8 s, and spread so that clients do not come back together. */
export const backOff = (failures: number): number =>
  Math.min(250 * 2 ** (failures - 1), 8000) * (1 + Math.random() / 4);
