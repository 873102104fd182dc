import type { Statement } from '@hookwright/database';

/**
 * Moves rows that wait behind an earlier event of their key out of the way: for each lane in $1, those it has seen
 * and a chunk of those it would see next. A million of them then cost the lane's other keys nothing. The trigger `free_next_in_order` brings each back. The key's first row is
 * locked meanwhile: it cannot end, and so miss a row that is being parked behind it.
 */
export const PARK_BLOCKED: Statement = {
  name: 'park-blocked',
  text: `
    with due as materialized (
      select p.* from json_to_recordset($1) as lane(key bigint, seen bigint[]), lateral (
        select event_key, subscription_key, ordering_key from unnest(lane.seen) seen, lateral (
          select * from pending where (event_key, subscription_key, ticket) = (seen, lane.key, 0) limit 1) p
        union
        select event_key, subscription_key, ordering_key from unnest(array[false, true]) kind, lateral (
          select * from pending where subscription_key = lane.key and background = kind and due_at <= now()
          order by due_at, position limit 1000) p
      ) p where ordering_key is not null
    ), keys as materialized (
      select k.*, (
        select position from pending head
        where head.subscription_key = k.subscription_key and head.ordering_key = k.ordering_key
        order by position limit 1 for key share skip locked) as head_position
      from (
        select subscription_key, ordering_key, array_agg(event_key) as event_keys from due group by 1, 2) k
    )
    update pending p set scheduled_at = coalesce(p.scheduled_at, p.due_at), due_at = 'infinity'
    from keys k, unnest(k.event_keys) waiting
    where (p.event_key, p.subscription_key, p.ticket) = (waiting, k.subscription_key, 0)
      and p.position > k.head_position and isfinite(p.due_at)`,
};
