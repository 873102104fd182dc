import { isObject } from '@hookwright/common';
import { listOf, objectOf, targetOf, type Bundle, type Schema, type SchemaObject } from './bundle.js';

/** What a schema promises about a value, with its references and `allOf` merged in. */
export interface Shape {
  /** Absent if it may be anything. */
  types?: Set<string>;
  /** Each with all the schemas that apply to it. */
  properties: Map<string, Schema[]>;
  required: Set<string>;
  items: Schema[];
  /** The values of a map and the places of a tuple, by what they add to a path. */
  slots: Map<string, Schema[]>;
  /** Its first `oneOf` or `anyOf`, each branch with the rest of the schema around it. */
  branches?: Schema[][];
}

const typeOf = (value: unknown): string =>
  value === null ? 'null' : Array.isArray(value) ? 'array' : Number.isInteger(value) ? 'integer' : typeof value;

export const allows = (types: Set<string>, type: string): boolean =>
  types.has(type) || (type === 'integer' && types.has('number'));

function partsOf(bundled: Bundle, schemas: Schema[], parts = new Set<SchemaObject>()): Set<SchemaObject> {
  for (const schema of schemas) {
    if (!isObject(schema) || parts.has(schema)) continue;
    parts.add(schema);
    partsOf(bundled, [targetOf(bundled, schema) ?? true, ...(listOf(schema.allOf) as Schema[])], parts);
  }
  return parts;
}

function slotsOf({ additionalProperties, patternProperties, prefixItems }: SchemaObject): [string, Schema][] {
  const slots = [
    ['.*', additionalProperties],
    ...Object.entries(patternProperties ?? {}).map(([pattern, schema]): unknown[] => [`./${pattern}/`, schema]),
    ...listOf(prefixItems).map((schema, index) => [`[${index}]`, schema]),
  ];
  return slots.filter(([, schema]) => isObject(schema)) as [string, Schema][];
}

export function shapeOf(bundled: Bundle, schemas: Schema[]): Shape {
  const shape: Shape = { properties: new Map(), required: new Set(), items: [], slots: new Map() };
  const parts = partsOf(bundled, schemas);
  for (const part of parts) {
    const values = 'const' in part ? [part.const] : Array.isArray(part.enum) ? (part.enum as unknown[]) : undefined;
    const types = part.type ? ([part.type].flat() as string[]) : values?.map(typeOf);
    const { types: earlier } = shape;
    if (types) {
      const both = earlier && [
        ...types.filter((type) => allows(earlier, type)),
        ...[...earlier].filter((type) => allows(new Set(types), type)),
      ];
      shape.types = new Set(both ?? types);
    }
    for (const [name, schema] of Object.entries(objectOf(part.properties))) {
      shape.properties.set(name, [...(shape.properties.get(name) ?? []), schema as Schema]);
    }
    for (const name of listOf(part.required)) shape.required.add(name as string);
    if (isObject(part.items)) shape.items.push(part.items);
    for (const [slot, schema] of slotsOf(part)) shape.slots.set(slot, [...(shape.slots.get(slot) ?? []), schema]);
    const union = listOf(part.oneOf ?? part.anyOf).filter(isObject);
    if (union.length && !union.some((branch) => parts.has(branch)))
      shape.branches ??= union.map((branch) => [...schemas, branch]);
  }
  return shape;
}
