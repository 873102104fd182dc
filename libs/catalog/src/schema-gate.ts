import { countMembers, invalidFields, isObject, SECOND, type FieldError } from '@hookwright/common';
import { Database, type Statement } from '@hookwright/database';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { compileSchema, type Validate } from './schema/compile.js';

/** One shape of one event, and the name of its field in the request. */
export interface Payload {
  type: string;
  field: string;
  parse: () => unknown;
  bytes: Buffer;
}

const SCHEMA_VERSIONS: Statement = {
  name: 'schema-versions',
  text: 'select name, version from event_types where schema is not null',
};

/** A change made through another node holds within this time. */
const TRUST_MS = 0.9 * SECOND;

/** How long the checks of a batch may keep the process to themselves. */
const TIME_SLICE_MS = 20;

const parsedMembers = (value: unknown): number =>
  typeof value !== 'object' || value === null
    ? 0
    : Object.values(value).reduce((sum: number, member) => sum + parsedMembers(member) + Number(isObject(value)), 0);

/** Holds published data to the catalogue's schemas. A type without one costs a look-up in a map. */
@Injectable()
export class SchemaGate {
  private versions = new Map<string, string>();
  private readAt = -Infinity;
  private reading?: Promise<void>;
  private readonly validators = new LRUCache<string, Validate, string>({
    max: 1000,
    fetchMethod: async (_, __, { context: name }) => {
      const [row] = await this.database.query<{ schema: string | null }>(
        'select schema from event_types where name = $1',
        [name],
      );
      return compileSchema(JSON.parse(row?.schema ?? 'true'));
    },
  });

  constructor(private readonly database: Database) {}

  /** Makes a change through this node hold at once. */
  forget(): void {
    this.readAt = -Infinity;
    this.reading = undefined;
  }

  /** Whether `check` has anything to do for events. It may say yes just because it does not know. */
  get isIdle(): boolean {
    const age = performance.now() - this.readAt;
    // Reading ahead keeps the wait off the publish path. A failure shows once the list is too old to trust.
    if (age > TRUST_MS / 2) this.read().catch(() => undefined);
    return age < TRUST_MS && !this.versions.size;
  }

  async check(payloads: Payload[]): Promise<void> {
    if (performance.now() - this.readAt >= TRUST_MS) await this.read();
    const errors: FieldError[] = [];
    let sliceEnd = performance.now() + TIME_SLICE_MS;
    for (const { type, field, parse, bytes } of payloads) {
      const version = this.versions.get(type);
      if (!version) continue;
      const validate = this.validators.get(version) ?? (await this.validators.forceFetch(version, { context: type }));
      const value = parse();
      const error = validate(value, bytes.length, field);
      if (error) errors.push(error);
      // Parsers disagree on which of two members with one name counts, so a receiver might read the unchecked one.
      else if (countMembers(bytes) !== parsedMembers(value))
        errors.push({ field, message: 'has an object with the same key twice' });
      if (performance.now() > sliceEnd) {
        // The batch is refused anyway, and finding its other faults may take as long again for each.
        if (error && performance.now() > sliceEnd + SECOND) break;
        await yieldToOthers();
        sliceEnd = performance.now() + TIME_SLICE_MS;
      }
    }
    if (errors.length) throw invalidFields(errors);
  }

  private read(): Promise<void> {
    if (this.reading) return this.reading;
    const askedAt = performance.now();
    const reading = this.database
      .run<{ name: string; version: string }>(SCHEMA_VERSIONS)
      .then((rows) => {
        if (this.reading !== reading) return this.read();
        this.versions = new Map(rows.map(({ name, version }) => [name, version]));
        this.readAt = askedAt;
      })
      .finally(() => {
        if (this.reading === reading) this.reading = undefined;
      });
    return (this.reading = reading);
  }
}
