import type { Statement } from '@hookwright/database';

/** Long enough to ride out a slow statement; short enough that a dead worker's lanes move on in under ten seconds. */
export const LEASE_SECONDS = 6;

export interface PeerRow {
  busy_lanes: number;
  elder: boolean;
}

/**
 * Renews worker $1's lease, removes dead workers, and lists the live peers. A worker that was itself away removes
 * nobody: after an outage of the database every lease looks stale, and the others get a beat's time to renew theirs.
 */
export const HEARTBEAT: Statement = {
  name: 'heartbeat',
  text: `
    with renewed as (
      insert into workers (id, busy_lanes) values ($1, $2)
      on conflict (id) do update set seen_at = now(), busy_lanes = $2 returning started_at
    ), removed as (
      delete from workers where id = any(array(
        select id from workers
        where id <> $1 and seen_at < now() - interval '${LEASE_SECONDS} seconds'
          and (select seen_at from workers where id = $1) > now() - interval '3 seconds'
        for update skip locked))
    )
    select busy_lanes, (w.started_at, w.id) < (renewed.started_at, $1) as elder
    from workers w, renewed where id <> $1 and seen_at > now() - interval '3 seconds'`,
};
