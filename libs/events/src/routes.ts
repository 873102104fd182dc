import { SECOND, withinTime, type SubscriptionKey } from '@hookwright/common';
import type { SkipReason, Subscription } from '@hookwright/database';
import { compileFilter, EventMatcher, type Filter, type Match } from '@hookwright/subscriptions';
import type { EnvelopeFields } from './envelope.js';
import type { NewEvent } from './read-events.js';
import { bytesOfShape, valueOfShape, typeOfVersion, versionsOf, type Payloads } from './shapes.js';

export type RouteRow = Pick<
  Subscription,
  'key' | 'version' | 'status' | 'url' | 'events' | 'filter' | 'paused' | 'ordered' | 'transport' | 'payload_format'
>;

/** What publishing needs to know of a subscription. */
export interface Route {
  row: RouteRow;
  matcher: EventMatcher;
  filter?: Filter;
}

export type RoutedEvent = EnvelopeFields & Payloads & Pick<NewEvent, 'ordering_key'>;

/** A delivery that is about to be stored. What is left out has its default. */
export interface PlannedDelivery {
  subscription_key: SubscriptionKey;
  subscription_version: number;
  /** The bytes of its shape. */
  size: number;
  version?: number;
  bare?: true;
  ordering_key?: string;
  skipped?: SkipReason;
  /** Whether a worker could send it straight away. */
  sendable: boolean;
}

/** Subscribers write filters, and many conditions on a very long array would hold up every publisher for seconds. */
const FILTER_TIME_LIMIT_MS = SECOND / 2;
const TIMED_FROM_BYTES = 64 * 1024;

export const routeOf = (row: RouteRow): Route => ({
  row,
  matcher: new EventMatcher(row.events),
  filter: row.filter ? compileFilter(row.filter) : undefined,
});

function shapedDelivery({ row }: Route, event: RoutedEvent, version?: number, skipped?: SkipReason): PlannedDelivery {
  if (row.status === 'failed' || row.status === 'disabled') skipped ??= `subscription_${row.status}`;
  return {
    subscription_key: row.key,
    subscription_version: row.version,
    size: bytesOfShape(event, version).length,
    version,
    bare: row.payload_format === 'data' || undefined,
    // Events without a key are in order among themselves. A given key is never empty.
    ordering_key: row.ordered ? (event.ordering_key ?? '') : undefined,
    skipped,
    sendable: !skipped && row.status === 'active' && !row.paused && row.transport === 'push',
  };
}

function passes(filter: Filter, event: RoutedEvent, version?: number): boolean {
  const { event_id, event_type, occurred_at, tenant_id } = event;
  const data = valueOfShape(event, version);
  const judge = (): boolean =>
    filter({ event_id, event_type: typeOfVersion(event_type, version), occurred_at, tenant_id, data });
  const { length } = bytesOfShape(event, version);
  try {
    return length < TIMED_FROM_BYTES ? judge() : withinTime(FILTER_TIME_LIMIT_MS, judge);
  } catch {
    // A payload on which the filter cannot be judged is sent, rather than lost or refused.
    return true;
  }
}

const matchOf = ({ matcher }: Route, event: RoutedEvent): Match | undefined =>
  matcher.match(event.event_type, versionsOf(event));

/** The delivery to this subscription, in the shape that it names, whether or not it asks for the event. */
export function deliveryTo(route: Route, event: RoutedEvent, match = matchOf(route, event)): PlannedDelivery {
  return match === 'version_missing'
    ? shapedDelivery(route, event, undefined, match)
    : shapedDelivery(route, event, match === 'base' ? undefined : match);
}

/** The delivery that this subscription gets of this event, if any. */
export function planDelivery(route: Route, event: RoutedEvent): PlannedDelivery | undefined {
  const match = matchOf(route, event);
  if (match === undefined) return undefined;
  const { filter } = route;
  const isLeftOut =
    filter && match !== 'version_missing' && !passes(filter, event, match === 'base' ? undefined : match);
  return isLeftOut ? undefined : deliveryTo(route, event, match);
}
