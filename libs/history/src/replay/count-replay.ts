import { versionOfType, type SubscriptionKey } from '@hookwright/common';
import type { Database, Replay } from '@hookwright/database';
import { EventMatcher } from '@hookwright/subscriptions';
import { isOfType, replayable, STATUSES, unsent } from './selection.js';

// A subscription that is being verified is included for `enable` with `replay`: its deliveries wait for it.
const CHOSEN = `
  ($1::bigint is null or s.tenant_key = $1)
  and case when $2::bigint is null then s.status = 'active' else s.key = $2 end and e.key >= $3 and e.key < $4`;

const countDeliveries = ({ selection }: Replay): string => `
  select s.key, count(*)::int from subscriptions s
  join deliveries d on d.subscription_key = s.key join events e on e.key = d.event_key
  where ${CHOSEN} and d.event_key >= $3 and d.event_key < $4 and ${replayable('$5', '$7')}
    and ${selection === 'all' ? 'd.status' : 'd.bad_end'} = any($6) group by 1`;

const COUNT_UNSENT = `
  select s.key, s.events, e.event_type, e.versions is not null as has_versions, count(*)::int
  from subscriptions s join events e on e.tenant_key = s.tenant_key
  where ${CHOSEN} and ${unsent('$5')} group by 1, 3, 4`;

interface Count {
  key: SubscriptionKey;
  count: number;
}

/** How many deliveries a replay would make for each subscription. Filters are not run, as that would read every payload. */
export async function countReplay(database: Database, replay: Replay): Promise<Map<SubscriptionKey, number>> {
  const values = [replay.tenant_key, replay.subscription_key, replay.since_key, replay.until_key, replay.event_type];
  const found = await database.queryPatiently<Count>(countDeliveries(replay), [
    ...values,
    STATUSES[replay.selection],
    replay.cause,
  ]);
  const counts = new Map(found.map(({ key, count }) => [key, count]));
  if (!replay.backfill) return counts;
  type Unsent = Count & { events: string[]; event_type: string; has_versions: boolean };
  for (const { key, count, events, event_type, has_versions } of await database.queryPatiently<Unsent>(
    COUNT_UNSENT,
    values,
  )) {
    // Which versions an event has is in its payload, so one that has any is taken to have those that are named.
    const versions = has_versions ? events.flatMap((name) => versionOfType(name)?.version ?? []) : [];
    const match = new EventMatcher(events).match(event_type, versions);
    if (!match || match === 'version_missing') continue;
    if (isOfType(replay, event_type, match === 'base' ? undefined : match))
      counts.set(key, (counts.get(key) ?? 0) + count);
  }
  return counts;
}
