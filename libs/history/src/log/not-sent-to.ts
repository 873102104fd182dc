import { idOf, type SubscriptionKey } from '@hookwright/common';
import type { EventRow, Sql } from '@hookwright/database';
import { versionsOf } from '@hookwright/events';
import { EventMatcher } from '@hookwright/subscriptions';
import type { NotSentView } from './log.view.js';

interface Row {
  key: SubscriptionKey;
  url: string | null;
  is_newer: boolean;
  events: string[];
  filter: object | null;
}

// Nothing is stored for a subscription that does not get an event. What it was like at the time is what the audit
// log's first later change says it was changed from.
const asItWas = (field: string, now: string): string => `coalesce((
  select details->'changes'->'${field}'->'from' from audit_log
  where target = 'sub_' || lpad(to_hex(s.key), 16, '0') and key > $2 and details->'changes'->'${field}' is not null
  order by key limit 1), ${now})`;

const OTHERS = `
  select s.key, s.url, s.key > $2 as is_newer, ${asItWas('events', 'to_json(s.events)')} as events, ${asItWas('filter', 's.filter')} as filter
  from subscriptions s
  where s.tenant_key = $1 and (s.status <> 'deleted' or s.key < $2 and key_at(s.updated_at) > $2)
    and not exists (select from deliveries where event_key = $2 and subscription_key = s.key)
  order by s.key`;

function reasonOf(
  event: EventRow,
  versions: number[],
  { is_newer, events, filter }: Row,
): [NotSentView['reason'], string] {
  if (event.test) return ['test', 'It was a test of another subscription.'];
  if (event.callback_url) return ['callback', 'It was a callback to one URL only.'];
  if (!is_newer && !new EventMatcher(events).match(event.event_type, versions)) {
    return ['not_subscribed', `It was not subscribed to ${event.event_type}, but to ${events.join(', ')}.`];
  }
  if (!is_newer && filter) return ['filtered_out', `Its filter left the event out: ${JSON.stringify(filter)}`];
  return ['created_later', 'The subscription was made after the event. A replay with backfill can send it.'];
}

/** The tenant's subscriptions that have no delivery of this event, each with the reason as of its publishing. */
export async function notSentTo(sql: Sql, event: EventRow): Promise<NotSentView[]> {
  const versions = versionsOf(event) ?? [];
  return (await sql.query<Row>(OTHERS, [event.tenant_key, event.key])).map((row) => {
    const [reason, summary] = reasonOf(event, versions, row);
    return { subscription_id: idOf('subscription', row.key), url: row.url, reason, summary };
  });
}
