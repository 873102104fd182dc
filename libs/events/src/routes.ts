import type { SubscriptionKey } from '@hookwright/common';
import type { SkipReason, Subscription } from '@hookwright/database';
import { compileFilter, EventMatcher, type Filter } from '@hookwright/subscriptions';
import { typeOfVersion, type EnvelopeFields } from './envelope.js';
import type { NewEvent } from './read-events.js';

export type RouteRow = Pick<
  Subscription,
  'key' | 'status' | 'url' | 'events' | 'filter' | 'paused' | 'ordered' | 'transport' | 'payload_format'
>;

/** What publishing needs to know of a subscription. */
export interface Route {
  row: RouteRow;
  matcher: EventMatcher;
  filter?: Filter;
}

export type RoutedEvent = EnvelopeFields & Pick<NewEvent, 'parsed' | 'ordering_key'>;

/** A delivery that is about to be stored. What is left out has its default. */
export interface PlannedDelivery {
  subscription_key: SubscriptionKey;
  version?: number;
  bare?: true;
  ordering_key?: string;
  skipped?: SkipReason;
  /** Whether a worker could send it straight away. */
  sendable: boolean;
}

export const routeOf = (row: RouteRow): Route => ({
  row,
  matcher: new EventMatcher(row.events),
  filter: row.filter ? compileFilter(row.filter) : undefined,
});

export function deliveryTo(
  { row }: Route,
  event: RoutedEvent,
  version?: number,
  skipped?: SkipReason,
): PlannedDelivery {
  if (row.status === 'failed' || row.status === 'disabled') skipped ??= `subscription_${row.status}`;
  return {
    subscription_key: row.key,
    version,
    bare: row.payload_format === 'data' || undefined,
    // Events without a key are in order among themselves. A given key is never empty.
    ordering_key: row.ordered ? (event.ordering_key ?? '') : undefined,
    skipped,
    sendable: !skipped && row.status === 'active' && !row.paused && row.transport === 'push',
  };
}

function passes(filter: Filter, event: RoutedEvent, version?: number): boolean {
  const { event_id, event_type, occurred_at, tenant_id, parsed } = event;
  const data = version ? parsed.versions![`v${version}`] : parsed.data;
  try {
    return filter({ event_id, event_type: typeOfVersion(event_type, version ?? null), occurred_at, tenant_id, data });
  } catch {
    // A payload on which the filter cannot be judged is sent, rather than lost or refused.
    return true;
  }
}

/** The delivery that this subscription gets of this event, if any. */
export function planDelivery(route: Route, event: RoutedEvent): PlannedDelivery | undefined {
  const { versions } = event.parsed;
  const match = route.matcher.match(
    event.event_type,
    versions ? Object.keys(versions).map((name) => Number(name.slice(1))) : undefined,
  );
  if (match === undefined) return undefined;
  if (match === 'version_missing') return deliveryTo(route, event, undefined, match);
  const version = match === 'base' ? undefined : match;
  return !route.filter || passes(route.filter, event, version) ? deliveryTo(route, event, version) : undefined;
}
