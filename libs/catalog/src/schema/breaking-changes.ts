import type { FieldError } from '@hookwright/common';
import { bundle, type Schema } from './bundle.js';
import { allows, shapeOf, type Shape } from './shape.js';

/** Unions within unions multiply. Past this many comparisons the answer is "cannot tell". */
const MOST_COMPARISONS = 50_000;

/** One object for each, so that a comparison that has been made is recognised. */
const OF_TYPE = new Map(
  ['null', 'boolean', 'integer', 'number', 'string', 'array', 'object'].map((type) => [type, { type }]),
);

const describe = (types: Set<string> | undefined): string => (types ? [...types].join(' or ') : 'anything');

/** `type: ["string", "null"]` is a union too. */
function splitByType(schemas: Schema[], { types = new Set() }: Shape): Schema[][] | undefined {
  const distinct = [...types].filter((type) => type !== 'integer' || !types.has('number'));
  return distinct.length > 1 ? distinct.map((type) => [...schemas, OF_TYPE.get(type)!]) : undefined;
}

function ownChanges(before: Shape, after: Shape, field: string): FieldError[] {
  const { types } = before;
  if (types && (!after.types || [...after.types].some((type) => !allows(types, type)))) {
    return [{ field, message: `is retyped from ${describe(types)} to ${describe(after.types)}` }];
  }
  // It was one of several types, and is no longer an object.
  if (after.types && !after.types.has('object')) return [];
  const removed = [...before.properties.keys()].filter((name) => !after.properties.has(name));
  const optional = [...before.required].filter((name) => !after.required.has(name) && !removed.includes(name));
  return [
    ...removed.map((name) => ({ field: `${field}.${name}`, message: 'is removed' })),
    ...optional.map((name) => ({ field: `${field}.${name}`, message: 'is no longer required' })),
  ];
}

/** What a subscriber who relies on the old schema could trip over: fields removed, retyped or no longer required. */
export function breakingChanges(oldSchema: unknown, newSchema: unknown): FieldError[] {
  const [older, newer] = [bundle(oldSchema, oldSchema), bundle(newSchema, newSchema)];
  const ids = new Map<Schema, number>();
  const idOf = (schema: Schema): number => ids.get(schema) ?? ids.set(schema, ids.size).size - 1;
  const results = new Map<string, FieldError[]>();

  function compare(was: Schema[], is: Schema[], field: string): FieldError[] {
    const pair = `${was.map(idOf).join()} ${is.map(idOf).join()}`;
    if (results.size > MOST_COMPARISONS) return [{ field, message: 'has too many alternatives to be compared' }];
    // A pair that is met again while it is being compared is recursion, which adds nothing new.
    if (!results.has(pair)) results.set(pair, []).set(pair, compareShapes(was, is, field));
    return results.get(pair)!;
  }

  function compareShapes(was: Schema[], is: Schema[], field: string): FieldError[] {
    const [before, after] = [shapeOf(older, was), shapeOf(newer, is)];
    // Each thing that may be sent now must fit one of those that could be sent before.
    const branches = after.branches ?? (before.branches && splitByType(is, after));
    if (branches) return branches.map((branch) => compare(was, branch, field)).find(({ length }) => length) ?? [];
    if (before.branches) {
      return before.branches
        .map((branch) => compare(branch, is, field))
        .reduce((a, b) => (b.length < a.length ? b : a));
    }
    const members = [...before.properties].flatMap(([name, schemas]) => {
      const now = after.properties.get(name);
      return now ? compare(schemas, now, `${field}.${name}`) : [];
    });
    const slots = [...before.slots].flatMap(([slot, schemas]) => {
      const now = after.slots.get(slot);
      return now ? compare(schemas, now, field + slot) : [];
    });
    const items =
      before.items.length && after.types?.has('array') !== false
        ? compare(before.items, after.items, `${field}[]`)
        : [];
    return [...ownChanges(before, after, field), ...members, ...slots, ...items].slice(0, 50);
  }

  return compare([older.schema], [newer.schema], 'data');
}
