import type { Caller } from '@hookwright/access';
import { OPERATOR_TENANT } from '@hookwright/audit';
import {
  bytesOf,
  childSpans,
  eventIdRule,
  eventTypeRule,
  invalid,
  invalidFields,
  isObject,
  jsonObjectAt,
  MOST_NESTING,
  normalTimestamp,
  printable,
  Problem,
  tenantIdRule,
  timestampRule,
  versionOfType,
  type FieldError,
  type JsonObject,
  type Rule,
} from '@hookwright/common';
import { eventIdFromKey, generateEventId } from './event-ids.js';
import type { ParsedPayloads } from './shapes.js';

export const MOST_EVENT_BYTES = 1024 * 1024;
export const MOST_BATCH_BYTES = 10 * MOST_EVENT_BYTES;
export const MOST_BATCH_EVENTS = 1000;
const MOST_VERSIONS = 10;

/** An event that has passed every check that needs no database. */
export interface NewEvent {
  /** What goes before a field's name in an error: nothing, or `events[3].`. */
  where: string;
  tenant_id: string;
  event_id: string;
  /** False for a generated id, which cannot have been used before. */
  mayRepeat: boolean;
  event_type: string;
  occurred_at: string;
  ordering_key?: string;
  callback_url?: string;
  data: Buffer;
  versions?: Buffer;
  /** For filters and schemas. */
  parsed: ParsedPayloads;
}

type Fields = Partial<Pick<NewEvent, 'tenant_id' | 'event_id' | 'occurred_at' | 'ordering_key' | 'callback_url'>> &
  Pick<NewEvent, 'event_type'> &
  ParsedPayloads;

const versionsRule: Rule = (value) =>
  isObject(value) &&
  Object.keys(value).length <= MOST_VERSIONS &&
  Object.keys(value).every((name) => versionOfType(`type.${name}`)?.base === 'type')
    ? undefined
    : `must be an object of at most ${MOST_VERSIONS} shapes, named v2, v3 and so on`;

/** The rules of the publish path. They are the functions that the DTOs use too, run without class-validator's overhead. */
const EVENT_RULES = {
  tenant_id: tenantIdRule,
  event_type: eventTypeRule,
  data: () => undefined,
  event_id: eventIdRule,
  occurred_at: timestampRule,
  ordering_key: printable(256),
  callback_url: printable(2048),
  versions: versionsRule,
} satisfies Record<keyof Fields, Rule>;

const RULES = new Map<string, Rule>(Object.entries(EVENT_RULES));

function errorsOf({ values, spans }: JsonObject, where: string): FieldError[] {
  const errors: FieldError[] = [];
  const refuse = (field: string, message: string): unknown => errors.push({ field: where + field, message });
  for (const [field, { depth }] of spans) {
    const rule = RULES.get(field);
    // Many JSON libraries write an absent optional field as null.
    const message = rule ? (values[field] === null ? undefined : rule(values[field])) : 'is not a known field';
    if (message) refuse(field, message);
    else if (depth > MOST_NESTING + Number(field === 'versions'))
      refuse(field, `nests deeper than ${MOST_NESTING} levels`);
  }
  if (values.event_type === undefined || values.event_type === null) refuse('event_type', 'is required');
  if (!spans.has('data')) refuse('data', 'is required');
  if (!errors.length && values.versions && versionOfType(values.event_type as string)) {
    refuse('versions', 'needs an event_type that does not itself end in a version');
  }
  return errors;
}

function toEvent({ bytes, values, spans }: JsonObject, where: string, caller: Caller, derivedId?: string): NewEvent {
  const fields = values as unknown as Fields;
  const tenant_id = caller.tenantIdFor(fields.tenant_id ?? undefined, `${where}tenant_id`);
  if (tenant_id === OPERATOR_TENANT) throw invalid(`${where}tenant_id`, 'is reserved for alerts');
  const givenId = fields.event_id ?? derivedId;
  return {
    where,
    tenant_id,
    event_id: givenId ?? generateEventId(),
    mayRepeat: givenId !== undefined,
    event_type: fields.event_type,
    occurred_at: fields.occurred_at ? normalTimestamp(fields.occurred_at) : new Date().toISOString(),
    ordering_key: fields.ordering_key ?? undefined,
    callback_url: fields.callback_url?.trim(),
    data: bytesOf(bytes, spans.get('data')!),
    versions: fields.versions ? bytesOf(bytes, spans.get('versions')!) : undefined,
    parsed: fields,
  };
}

export function readEvent(body: JsonObject, caller: Caller, idempotencyKey?: string): NewEvent {
  const errors = errorsOf(body, '');
  if (errors.length) throw invalidFields(errors);
  return toEvent(body, '', caller, idempotencyKey ? eventIdFromKey(idempotencyKey, 0) : undefined);
}

const tooLarge = (field: string, message: string): Problem =>
  new Problem(413, 'too_large', `${field} ${message}`, { errors: [{ field, message }] });

function itemsOf({ bytes, values, spans }: JsonObject): JsonObject[] {
  const { events, ...others } = values;
  for (const field in others) throw invalid(field, 'is not a known field');
  if (!Array.isArray(events) || !events.length) throw invalid('events', 'must be an array of at least one event');
  if (events.length > MOST_BATCH_EVENTS)
    throw tooLarge('events', `has more than the limit of ${MOST_BATCH_EVENTS} events`);
  return childSpans(bytes, spans.get('events')!.start).map(({ start, end }, index) => {
    const item: unknown = events[index];
    if (!isObject(item)) throw invalid(`events[${index}]`, 'must be an object');
    if (end - start > MOST_EVENT_BYTES) {
      throw tooLarge(`events[${index}]`, `is larger than the limit of 1 MiB (${MOST_EVENT_BYTES} bytes)`);
    }
    return jsonObjectAt(bytes, start, item);
  });
}

export function readBatch(body: JsonObject, caller: Caller, idempotencyKey?: string): NewEvent[] {
  const items = itemsOf(body);
  const errors = items.flatMap((item, index) => errorsOf(item, `events[${index}].`));
  if (errors.length) throw invalidFields(errors);
  return items.map((item, index) =>
    toEvent(item, `events[${index}].`, caller, idempotencyKey ? eventIdFromKey(idempotencyKey, index) : undefined),
  );
}
