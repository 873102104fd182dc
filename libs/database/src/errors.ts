const sqlStateOf = (error: unknown): string => String((error as { code?: unknown } | null)?.code);

/** A value or a constraint was at fault: nothing was committed, and other rows would have been fine. */
export const isDataError = (error: unknown): boolean => /^(22|23|54)...$/.test(sqlStateOf(error));

/** A concurrent statement got there first (a unique violation or a deadlock), so running again is safe. */
export const isLostRace = (error: unknown): boolean => ['23505', '40P01'].includes(sqlStateOf(error));

// Connection, read-only standby, idle transaction, login, missing database, rollback, resources, shutdown, I/O.
const UNAVAILABLE_STATES = /^(08...|25006|25P03|28...|3D000|40...|53...|55P03|57...|58...|E[A-Z_]+)$/;
// The driver and TypeORM give their own failures no code.
const DRIVER_FAILURES =
  /^(Query read timeout|timeout ex)|Connection terminated|not queryable|already released|after calling end/i;

export const isUnavailable = (error: unknown): boolean =>
  error instanceof Error && (UNAVAILABLE_STATES.test(sqlStateOf(error)) || DRIVER_FAILURES.test(error.message));
