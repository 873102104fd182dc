import type { EventKey } from '@hookwright/common';
import type { Replay, Sql, Subscription } from '@hookwright/database';
import { planDelivery, routeOf, type RoutedEvent } from '@hookwright/events';
import { isOfType, replayable, STATUSES, unsent } from './selection.js';

/** How many rows one step looks at, however few of them it takes. */
const WINDOW = 5000;
/** How many bytes of payload one step of a backfill reads. */
const MOST_BYTES = 8 * 1024 * 1024;

interface Candidate {
  key: EventKey;
  /** It has a delivery that the replay selects. */
  selected: boolean;
  /** It has no delivery, and a backfill should see whether it matches. */
  unsent: boolean;
  bytes: number;
}

const withStatus = (status: string): string => `(
  select event_key from deliveries where subscription_key = $1 and event_key >= $2 and event_key < $3
    and ${status} order by event_key limit $6)`;

const KEYS = {
  dead: withStatus(`bad_end = 'dead'`),
  missed: `${withStatus(`bad_end = 'dead'`)} union all ${withStatus(`bad_end = 'skipped'`)}`,
  all: withStatus('true'),
  backfill: `
    select key from events where tenant_key = (select tenant_key from subscriptions where key = $1)
      and key >= $2 and key < $3 order by key limit $6`,
};

const candidates = (keys: string): string => `
  select e.key, (d.status = any($5) and ${replayable('$4', '$7')}) is true as selected, ${unsent('$4')} as unsent,
    octet_length(e.data) + coalesce(octet_length(e.versions), 0) as bytes
  from (select * from (${keys}) found order by 1 limit $6) k(key)
  join events e on e.key = k.key join subscriptions s on s.key = $1
  left join deliveries d on d.event_key = e.key and d.subscription_key = $1
  order by e.key`;

type EventRow = RoutedEvent & { key: EventKey };

/** Makes the deliveries that matching would have made, as skipped, so that they are restarted like any other. */
async function backfill(sql: Sql, replay: Replay, subscription: Subscription, keys: EventKey[]): Promise<EventKey[]> {
  const route = routeOf({ ...subscription, status: 'active' });
  const events = await sql.query<EventRow>(
    `select e.key, event_id, event_type, occurred_at, t.id as tenant_id, data, versions
     from events e join tenants t on t.key = e.tenant_key where e.key = any($1)`,
    [keys],
  );
  const rows = events.flatMap((event) => {
    const planned = planDelivery(route, event);
    if (!planned || planned.skipped || !isOfType(replay, event.event_type, planned.version)) return [];
    const { version, bare, size } = planned;
    return { key: event.key, version, bare, size };
  });
  // The lock keeps retention and erasure from deleting an event between this look and the commit.
  const made = await sql.query<{ event_key: EventKey }>(
    `with kept as (
       update events set keep_until = now() + interval '1 minute' where key = any($3) returning key)
     insert into deliveries (event_key, subscription_key, status, size, version, bare)
     select key, $1, 'skipped', size, version, bare is true
     from json_to_recordset($2) as r(key bigint, size int, version smallint, bare boolean) join kept using (key)
     on conflict do nothing returning event_key`,
    [subscription.key, JSON.stringify(rows), rows.map(({ key }) => key)],
  );
  return made.map(({ event_key }) => event_key);
}

/** Up to `want` more events of a replay for one subscription, from `from` on, and where to go on from. */
export async function nextEvents(
  sql: Sql,
  replay: Replay,
  subscription: Subscription,
  from: EventKey,
  want: number,
): Promise<{ selected: EventKey[]; backfilled: EventKey[]; next: EventKey }> {
  const limit = replay.event_type || replay.cause || replay.backfill ? WINDOW : want;
  const values = [
    subscription.key,
    from,
    replay.until_key,
    replay.event_type,
    STATUSES[replay.selection],
    limit,
    replay.cause,
  ];
  const window = await sql.query<Candidate>(candidates(KEYS[replay.backfill ? 'backfill' : replay.selection]), values);
  const selected: EventKey[] = [];
  const toMatch: EventKey[] = [];
  let next = window.length < limit ? replay.until_key : String(BigInt(window.at(-1)!.key) + 1n);
  let bytes = 0;
  for (const candidate of window) {
    if (selected.length + toMatch.length >= want || bytes > MOST_BYTES) {
      next = candidate.key;
      break;
    }
    if (candidate.selected) selected.push(candidate.key);
    if (candidate.unsent) {
      toMatch.push(candidate.key);
      bytes += candidate.bytes;
    }
  }
  return { selected, backfilled: toMatch.length ? await backfill(sql, replay, subscription, toMatch) : [], next };
}
