import type { components, operations } from '../generated/api.js';
import type { RawJson } from './json.js';

/** The API's named shapes, as in `Schemas['SubscriptionView']`. */
export type Schemas = components['schemas'];

/** An `operationId` of the OpenAPI document. */
export type Operation = keyof operations;

export interface CallOptions {
  signal?: AbortSignal;
  /** In place of the client's. */
  timeoutMs?: number;
  /** In place of the client's. */
  retries?: number;
}

type ValuesOf<T> = T[keyof T];
type ParametersOf<Name extends Operation> = operations[Name]['parameters'];

export type QueryOf<Name extends Operation> = NonNullable<ParametersOf<Name>['query']>;

type ContentOf<Name extends Operation> = NonNullable<operations[Name]['requestBody']>['content'];

/** A document in YAML is given as its text. */
export type BodyOf<Name extends Operation> = [ContentOf<Name>] extends [never]
  ? never
  : ValuesOf<ContentOf<Name>> | ('application/yaml' extends keyof ContentOf<Name> ? string : never);

type BodyField<Name extends Operation> = [BodyOf<Name>] extends [never]
  ? { body?: never }
  : undefined extends operations[Name]['requestBody']
    ? { body?: BodyOf<Name> | RawJson }
    : { body: BodyOf<Name> | RawJson };

/** What an operation takes. A `RawJson` may stand for the whole body. */
export type InputOf<Name extends Operation> = CallOptions &
  Pick<ParametersOf<Name>, 'path' | 'query'> &
  BodyField<Name>;

/** The input, which may be left out if nothing in it is required. */
export type ArgumentsOf<Name extends Operation> =
  object extends InputOf<Name> ? [input?: InputOf<Name>] : [input: InputOf<Name>];

export type ResultOf<Name extends Operation> =
  ValuesOf<operations[Name]['responses']> extends infer Response
    ? Response extends { content: infer Content }
      ? ValuesOf<Content>
      : undefined
    : never;

export interface Page<Item> {
  items: Item[];
  next_cursor: string | null;
}

export type ListOperation = { [Name in Operation]: ResultOf<Name> extends Page<unknown> ? Name : never }[Operation];

export type ItemOf<Name extends ListOperation> = ResultOf<Name> extends Page<infer Item> ? Item : never;

/** `data`, and each of `versions`, is any JSON value or a `RawJson`. */
export type NewEvent = Omit<Schemas['PublishEventDto'], 'data'> & { data: unknown };

export type Receipt = Schemas['ReceiptView'];
