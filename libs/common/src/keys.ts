import { notFound } from './problem.js';

/**
 * A row's primary key: a 63-bit integer, held as its digits. The upper bits are the millisecond in which the row
 * was made, so one index serves look-up, newest-first paging, time ranges and retention.
 */
export type Key<Kind extends string = string> = string & { readonly kind?: Kind };
export type TenantKey = Key<'tenant'>;
export type SubscriptionKey = Key<'subscription'>;
export type EventKey = Key<'event'>;

/** A delivery is one event on its way to one subscription, so it needs no key of its own. */
export interface DeliveryKey {
  event_key: EventKey;
  subscription_key: SubscriptionKey;
}

const COUNTER_BITS = 20n;
const LARGEST_KEY = 2n ** 63n - 1n;
const ENCODED_LENGTH = 16;

export const timeOfKey = (key: Key): Date => new Date(Number(BigInt(key) >> COUNTER_BITS));

/** The same in ms, perhaps one too late, at a fraction of the cost. */
export const roughMsOfKey = (key: Key): number => Math.floor(Number(key) / 2 ** Number(COUNTER_BITS));

/** The lowest key that a row made at this time can have. */
export function keyAt(time: Date | number): string {
  const key = BigInt(Math.max(0, Math.floor(Number(time)))) << COUNTER_BITS;
  return String(key > LARGEST_KEY ? LARGEST_KEY : key);
}

export const encodeKeys = (keys: Key[]): string =>
  keys.map((key) => BigInt(key).toString(16).padStart(ENCODED_LENGTH, '0')).join('');

export function decodeKeys(text: string, count: number): string[] | undefined {
  if (text.length !== count * ENCODED_LENGTH || !/^([0-7][0-9a-f]{15})+$/.test(text)) return undefined;
  return text.match(/.{16}/g)!.map((hex) => String(BigInt(`0x${hex}`)));
}

const PREFIXES = {
  subscription: 'sub_',
  delivery: 'dlv_',
  'dead letter': 'dead_',
  'API key': 'key_',
  replay: 'rpl_',
  verification: 'ver_',
  'audit entry': 'aud_',
  'rejected event': 'rej_',
} as const;

type IdKind = keyof typeof PREFIXES;

/** The id under which the API shows a row. */
export const idOf = <Kind extends IdKind>(kind: Kind, key: Key<Kind>): string => PREFIXES[kind] + encodeKeys([key]);

export const deliveryIdOf = ({ event_key, subscription_key }: DeliveryKey): string =>
  PREFIXES.delivery + encodeKeys([event_key, subscription_key]);

function keysOfId(kind: IdKind, id: string, count: number): string[] {
  const keys = id.startsWith(PREFIXES[kind]) && decodeKeys(id.slice(PREFIXES[kind].length), count);
  if (!keys) throw notFound(kind);
  return keys;
}

/** An id that cannot be read names nothing, so it gives the same 404 as an unknown one. */
export const keyOf = <Kind extends IdKind>(kind: Kind, id: string): Key<Kind> => keysOfId(kind, id, 1)[0]!;

export function deliveryKeyOf(id: string): DeliveryKey {
  const [event_key, subscription_key] = keysOfId('delivery', id, 2) as [string, string];
  return { event_key, subscription_key };
}
