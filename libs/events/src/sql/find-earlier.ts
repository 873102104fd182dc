import type { Statement } from '@hookwright/database';

export interface EarlierRow {
  /** The place in the question, from 1. */
  place: number;
  event_type: string;
  digest: string;
  deliveries: number;
}

/** The events that already have these ids: $1 tenant keys, $2 event ids. */
export const FIND_EARLIER: Statement = {
  name: 'find-earlier',
  text: `
    select place::int, e.event_type, encode(sha256(e.data || coalesce(e.versions, '')), 'hex') as digest,
      (select count(*)::int from deliveries d where d.event_key = e.key) as deliveries
    from unnest($1::bigint[], $2::text[]) with ordinality as given(tenant_key, event_id, place),
      lateral (select * from events e where e.event_id = given.event_id and e.tenant_key = given.tenant_key limit 1) e`,
};
