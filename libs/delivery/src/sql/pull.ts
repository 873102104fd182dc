import type { Statement, Subscription } from '@hookwright/database';
import type { WorkRow } from './fetch-work.js';
import { sameDelivery } from './look-ups.js';

/** A delivery that was pulled and is not yet acknowledged. */
export type PulledRow = Pick<WorkRow, 'event_key' | 'subscription_key' | 'ticket' | 'number' | 'tries' | 'background'> &
  Pick<Subscription, 'timeout_seconds' | 'retry_schedule'> & { pulled_ms: number; pulled_headers: string };

const pulled = (condition: string): string => `
  select p.event_key, p.subscription_key, p.ticket, p.tries, p.background, p.pulled_headers, s.timeout_seconds, s.retry_schedule,
    round(date_part('epoch', p.pulled_at) * 1000) as pulled_ms,
    (select attempt_count + 1 from deliveries d where d.event_key = p.event_key and d.subscription_key = p.subscription_key) as number
  from pending p, lateral (select * from subscriptions where key = p.subscription_key limit 1) s
  where p.pulled_at is not null and ${condition} order by p.subscription_key, p.pulled_at limit 1000`;

export const PULLED_OF_LANE: Statement = { name: 'pulled-of-lane', text: pulled('p.subscription_key = $1') };

export const PULLED_TOO_LONG: Statement = {
  name: 'pulled-too-long',
  text: pulled(`p.pulled_at < now() - s.timeout_seconds * interval '1 second'`),
};

/** `turn` changes with every pull of the lane $1. */
export const READ_TURN: Statement = {
  name: 'read-turn',
  text: 'select not_before::text as turn, not_before <= now() as open from lanes where subscription_key = $1',
};

/**
 * Marks the rows $4 of lane $1 as pulled at $5, unless another pull has come since the turn $2 was read. That is
 * what keeps two pullers from getting the same delivery, or more than the limits allow. $3 is the rate limit's pause.
 */
export const MARK_PULLED: Statement = {
  name: 'mark-pulled',
  text: `
    with turn as (
      update lanes set not_before = clock_timestamp() + $3 * interval '1 ms'
      where subscription_key = $1 and not_before = $2::timestamptz returning subscription_key
    )
    update pending p set pulled_at = $5, pulled_headers = taken.headers
    from (select * from turn, json_to_recordset($4) as r(event_key bigint, ticket bigint, number int, headers text)) taken
    where ${sameDelivery('p', 'taken')} and p.ticket - taken.ticket = 0 and taken.number = (
      select attempt_count + 1 from deliveries d where d.event_key = taken.event_key and d.subscription_key = $1)
    returning p.event_key`,
};

/** Those of the lanes $1 from which something could be pulled now. */
export const PULLABLE: Statement = {
  name: 'pullable',
  text: `
    select key from unnest($1::bigint[]) key
    where (select not_before <= now() from lanes where subscription_key = key) and exists (
      select from unnest(array[false, true]) kind, lateral (
        select from pending where subscription_key = key and background = kind and due_at <= now() and pulled_at is null
        order by due_at limit 1) head)`,
};

/** Pull lanes have no owner to keep their health. */
export const NOTE_OUTCOME: Statement = {
  name: 'note-outcome',
  text: `
    update lanes set last_success_at = case when $2 then now() else last_success_at end,
      last_failure_at = case when $2 then last_failure_at else now() end
    where subscription_key = any($1)`,
};
