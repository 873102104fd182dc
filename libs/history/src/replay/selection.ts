import type { DeliveryStatus, Replay } from '@hookwright/database';

export const STATUSES: Record<Replay['selection'], DeliveryStatus[]> = {
  dead: ['dead'],
  missed: ['dead', 'skipped'],
  all: ['dead', 'skipped', 'succeeded', 'cancelled'],
};

/** Given `deliveries d` and `events e`, and the replay's event type and cause as parameters: whether it may take it. */
export const replayable = (eventType: string, cause: string): string => `
  not e.test and d.reason is distinct from 'version_missing'
  and (${eventType}::text is null or ${eventType} in (e.event_type, e.event_type || '.v' || d.version))
  and (${cause}::text is null or ${cause} = (
    select cause from dead_letters l where l.event_key = d.event_key and l.subscription_key = d.subscription_key))`;

/** Given `events e` and `subscriptions s`: whether a backfill should consider the event. */
export const unsent = (eventType: string): string => `
  not e.test and e.callback_url is null
  and (${eventType}::text is null or e.event_type = ${eventType}
    or e.versions is not null and starts_with(${eventType}, e.event_type || '.v'))
  and not exists (select from deliveries d where d.event_key = e.key and d.subscription_key = s.key)`;

/** What `replayable` asks of the type, for a delivery that a backfill is about to make. */
export const isOfType = ({ event_type }: Replay, eventType: string, version: number | null | undefined): boolean =>
  !event_type || event_type === eventType || event_type === `${eventType}.v${version}`;
