import type { Statement } from '@hookwright/database';

export interface EarlierRow {
  /** The place in the question, from 1. */
  place: number;
  event_type: string;
  digest: string;
  deliveries: number;
}

/** As a row range, which only the unique index can serve. With `=`, stale statistics can make it read a tenant's events. */
export const sameEventId = (of: string): string => `
  from events e where (e.event_id, e.tenant_key) between (${of}.event_id, ${of}.tenant_key) and (${of}.event_id, ${of}.tenant_key)
  order by e.event_id, e.tenant_key limit 1`;

/** The events that already have these ids: $1 tenant keys, $2 event ids. */
export const FIND_EARLIER: Statement = {
  name: 'find-earlier',
  text: `
    select place::int, e.event_type, encode(sha256(e.data || coalesce(e.versions, '')), 'hex') as digest,
      (select count(*)::int from deliveries d where d.event_key = e.key) as deliveries
    from unnest($1::bigint[], $2::text[]) with ordinality as given(tenant_key, event_id, place),
      lateral (select * ${sameEventId('given')}) e`,
};
