import type { EventKey } from '@hookwright/common';
import type { Database } from '@hookwright/database';

/** Up to this many events go in one transaction, and fewer if they were sent widely. */
export const PURGE_CHUNK = 500;
const MOST_DELIVERIES = 10_000;

// In the order in which the delivery path takes its locks. Each is a statement of its own, so it sees what was
// committed while the one before it waited for a lock.
const CHILDREN = ['deliveries', 'pending', 'dead_letters', 'attempts'];

const NARROW = `
  select event_key from deliveries where event_key = any($1) order by event_key offset ${MOST_DELIVERIES} limit 1`;

/** Deletes events, given in rising order, and all that hangs on them. `condition` is tested with each event locked. */
export async function purgeEvents(database: Database, keys: EventKey[], condition = 'true'): Promise<number> {
  let count = 0;
  for (let left = keys; left.length;) {
    const [tooFar] = await database.query<{ event_key: EventKey }>(NARROW, [left]);
    const chunk = tooFar ? left.slice(0, left.indexOf(tooFar.event_key) || 1) : left;
    left = left.slice(chunk.length);
    count += await database.transaction(async (sql) => {
      const rows = await sql.query<{ key: EventKey }>(
        `delete from events e where key = any($1) and ${condition} returning key`,
        [chunk],
      );
      for (const table of rows.length ? CHILDREN : []) {
        await sql.query(`delete from ${table} where event_key = any($1)`, [rows.map(({ key }) => key)]);
      }
      return rows.length;
    });
  }
  return count;
}
