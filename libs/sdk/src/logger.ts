/** `console` and pino both fit. */
export interface Logger {
  info(message: string): void;
  warn(message: string): void;
  error(message: string): void;
}

/** A refused connection to a name with two addresses has a code but no message. */
export function messageOf(error: unknown): string {
  const { message, code } = Object(error) as { message?: unknown; code?: unknown };
  return (
    [message, code, error].find((text): text is string => typeof text === 'string' && text !== '') ?? 'unknown error'
  );
}

/** Runs an application's callback, whose failure must not stop the work around it. */
export async function notify(logger: Logger, name: string, callback: () => unknown): Promise<void> {
  try {
    await callback();
  } catch (error) {
    logger.error(`${name} threw: ${messageOf(error)}`);
  }
}
