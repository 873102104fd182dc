import { isObject } from '@hookwright/common';
import { listOf, objectOf, type SchemaObject } from '../schema/bundle.js';
import { BadSchema, resolveReference } from '../schema/references.js';

/** An event type as a document describes it. Its schema may refer to anything in that document. */
export interface DescribedEvent {
  name: string;
  description: unknown;
  deprecated: boolean;
  schema: unknown;
  example: unknown;
}

const ENVELOPE_FIELDS = ['event_id', 'event_type', 'occurred_at', 'tenant_id', 'type'];

/** Reads the webhooks of an OpenAPI document, in whichever of the usual ways its author laid them out. */
export class EventFinder {
  constructor(private readonly document: SchemaObject) {}

  /** One for the webhook itself, or one for each branch if its body is a union that a field tells apart. */
  eventsOf(key: string, pathItem: unknown): DescribedEvent[] {
    const item = this.follow(pathItem);
    const operation = objectOf(item.post ?? item.put);
    const content = objectOf(this.follow(operation.requestBody).content);
    const media = objectOf(Object.entries(content).find(([type]) => /json|\*/i.test(type))?.[1]);
    const examples = [
      media.example,
      ...Object.values(objectOf(media.examples)).map((example) => this.follow(example).value),
    ];
    const { union, shared } = this.unionOf(media.schema);
    const branches = listOf(union.oneOf ?? union.anyOf);
    const { propertyName = this.tagOf([branches[0] ?? media.schema, ...shared]), mapping } = objectOf(
      union.discriminator,
    );
    const field = String(propertyName);

    const namesOf = (branch: unknown): string[] => {
      const { $ref } = objectOf(branch);
      const component = typeof $ref === 'string' ? $ref.split('/').pop()! : undefined;
      const mapped = Object.keys(objectOf(mapping)).filter(
        (name) => $ref && [$ref, component].includes(objectOf(mapping)[name] as string),
      );
      const names = mapped.length ? mapped : this.valuesOf(branch, field);
      return names.length || !union.discriminator || !component ? names : [component];
    };
    const names = branches.flatMap(namesOf);
    const isToldApart =
      names.length &&
      branches.every((branch) => namesOf(branch).length) &&
      (union.discriminator || new Set(names).size === names.length);
    if (!isToldApart) {
      const event = this.describe(this.nameIn(media.schema) ?? key, [media.schema], examples);
      const deprecated = operation.deprecated === true || event.deprecated;
      return [{ ...event, description: operation.description ?? operation.summary ?? event.description, deprecated }];
    }
    return branches.flatMap((branch) =>
      namesOf(branch).map((name) =>
        this.describe(
          name,
          [branch, ...shared],
          examples.filter((example) => objectOf(example)[field] === name),
        ),
      ),
    );
  }

  /** The union that a body is, or has in its `allOf`, and the schemas that stand beside it. */
  private unionOf(schema: unknown): { union: SchemaObject; shared: unknown[] } {
    const body = this.follow(schema);
    const isUnion = ({ oneOf, anyOf }: SchemaObject): boolean => Boolean(oneOf ?? anyOf);
    const nested = isUnion(body) ? undefined : listOf(body.allOf).find((part) => isUnion(this.follow(part)));
    const { properties, required } = body;
    const others = listOf(body.allOf).filter((part) => part !== nested);
    const allOf = others.length ? others : undefined;
    return {
      union: nested ? { discriminator: body.discriminator, ...this.follow(nested) } : body,
      shared: properties || allOf ? [{ properties, required, allOf }] : [],
    };
  }

  /** A `type` of one word, such as "event" or "Issue", is often shared by several webhooks. */
  private nameIn(body: unknown): string | undefined {
    const tag = this.tagOf([body]);
    const [name, other] = this.valuesOf(body, tag);
    return !other && (tag !== 'type' || name?.includes('.')) ? name : undefined;
  }

  /** The field that names the event. Standard Webhooks and CloudEvents call it `type`, and put it beside `data`. */
  private tagOf(body: unknown[]): string {
    return !this.hasField(body, 'event_type') && this.hasField(body, 'data') ? 'type' : 'event_type';
  }

  private hasField(body: unknown[], field: string): boolean {
    return body.some((schema) => this.schemasOf(schema, field).length);
  }

  /** If the body is an envelope, the event is what it has under `data`; otherwise it is the whole body. */
  private describe(name: string, body: unknown[], bodyExamples: unknown[]): DescribedEvent {
    const own = this.follow(body[0]);
    const data = body.flatMap((schema) => this.schemasOf(schema, 'data'));
    const isEnvelope = data.length > 0 && ENVELOPE_FIELDS.some((field) => this.hasField(body, field));
    const parts = (isEnvelope ? data : body).filter((part) => part !== undefined);
    const examplesIn = (schema: unknown): unknown[] => [
      this.follow(schema).example,
      ...listOf(this.follow(schema).examples),
    ];
    const whole = [...bodyExamples, ...examplesIn(own)];
    const examples = isEnvelope
      ? [...whole.map((example) => objectOf(example).data), ...parts.flatMap(examplesIn)]
      : whole;
    return {
      name,
      description:
        own.description ??
        listOf(own.allOf)
          .map((part) => objectOf(part).description)
          .find(Boolean) ??
        own.title,
      deprecated: own.deprecated === true,
      schema: parts.length > 1 ? { allOf: parts } : parts[0] === undefined ? undefined : this.follow(parts[0]),
      example: examples.find((example) => example !== undefined),
    };
  }

  /** The constants that a schema allows for one of its fields. Of several lists the shortest is its own. */
  private valuesOf(schema: unknown, field: string): string[] {
    const lists = this.schemasOf(schema, field).map((property) => {
      const resolved = this.follow(property);
      return ('const' in resolved ? [resolved.const] : listOf(resolved.enum)).filter(
        (value) => typeof value === 'string',
      );
    });
    return lists.filter(({ length }) => length).sort((a, b) => a.length - b.length)[0] ?? [];
  }

  private schemasOf(schema: unknown, field: string, seen = new Set<unknown>()): unknown[] {
    if (!isObject(schema) || seen.has(schema)) return [];
    seen.add(schema);
    const parts = [schema.$ref && resolveReference(this.document, schema.$ref), ...listOf(schema.allOf)];
    const own = objectOf(schema.properties)[field];
    return [...parts.flatMap((part) => this.schemasOf(part, field, seen)), ...(own === undefined ? [] : [own])];
  }

  /** Follows references. What stands beside one is kept, and so is the reference if the two would overwrite each other. */
  private follow(node: unknown): SchemaObject {
    let current = objectOf(node);
    for (let hops = 0; current.$ref; hops++) {
      if (hops > 20) throw new BadSchema('refers to itself without end');
      const { $ref, ...beside } = current;
      const target = objectOf(resolveReference(this.document, $ref));
      if (['properties', 'required', 'allOf'].some((keyword) => keyword in beside)) break;
      current = { ...target, ...beside };
    }
    return current;
  }
}
