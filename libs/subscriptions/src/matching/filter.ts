import { isObject, type Rule } from '@hookwright/common';
import * as sift from 'sift/lib/index.js';

export type Filter = (envelope: object) => boolean;

// A filter runs while its publisher waits. Its cost is at most its conditions times the payload's size.
const MOST_BYTES = 4096;
const MOST_CONDITIONS = 32;
const MOST_DEPTH = 6;

const ENVELOPE_FIELDS = ['event_id', 'event_type', 'occurred_at', 'tenant_id', 'data'];
const LOGIC = ['$and', '$or', '$nor'];

class BadFilter extends Error {}

const isScalar = (value: unknown): boolean => value === null || typeof value !== 'object';
const isOrdered = (value: unknown): boolean => typeof value === 'number' || typeof value === 'string';
const isScalarList = (value: unknown): boolean => Array.isArray(value) && value.every(isScalar);
const hasOperators = (value: unknown): value is Record<string, unknown> =>
  isObject(value) && Object.keys(value).some((name) => name.startsWith('$'));

const ORDERED = { accepts: isOrdered, needs: 'a number or a string' };
const LIST = { accepts: isScalarList, needs: 'an array of strings, numbers, booleans or null' };
const VALUE = { accepts: (value: unknown) => !hasOperators(value), needs: 'a value, not an operator' };
const CONDITIONS = {
  accepts: (value: unknown) => isObject(value) && Object.keys(value).length > 0,
  needs: 'conditions',
};
const OPERANDS = new Map(
  Object.entries({
    ...{ $eq: VALUE, $ne: VALUE, $gt: ORDERED, $gte: ORDERED, $lt: ORDERED, $lte: ORDERED },
    ...{ $in: LIST, $nin: LIST, $all: LIST, $not: CONDITIONS, $elemMatch: CONDITIONS },
    $exists: { accepts: (value: unknown) => typeof value === 'boolean', needs: 'true or false' },
    $size: { accepts: (value: unknown) => Number.isInteger(value) && Number(value) >= 0, needs: 'a whole number' },
  }),
);

/** Checks a query on the envelope, or on an array's element, and gives how many conditions it has. */
function checkQuery(query: unknown, depth: number, onEnvelope: boolean): number {
  if (!isObject(query)) throw new BadFilter('must be an object of conditions, such as {"data.amount": {"$gte": 100}}');
  let conditions = 0;
  for (const [name, value] of Object.entries(query)) {
    if (LOGIC.includes(name)) {
      if (!Array.isArray(value) || !value.length)
        throw new BadFilter(`has ${name}, which needs an array of conditions`);
      for (const part of value) conditions += checkQuery(part, deeper(depth), onEnvelope) || 1;
    } else if (name.startsWith('$')) {
      if (onEnvelope && OPERANDS.has(name)) throw new BadFilter(`has ${name} outside a field`);
      conditions += checkOperators({ [name]: value }, depth);
    } else {
      checkPath(name, onEnvelope);
      conditions += hasOperators(value) ? checkOperators(value, depth) : 1;
    }
  }
  return conditions;
}

function checkOperators(operators: Record<string, unknown>, depth: number): number {
  let conditions = 0;
  for (const [name, operand] of Object.entries(operators)) {
    const expected = OPERANDS.get(name);
    if (!expected) throw new BadFilter(`has ${name}, which is not one of ${[...OPERANDS.keys(), ...LOGIC].join(', ')}`);
    if (!expected.accepts(operand)) throw new BadFilter(`has ${name}, which needs ${expected.needs}`);
    if (name === '$not') conditions += checkOperators(operand as Record<string, unknown>, deeper(depth));
    else if (name === '$elemMatch') conditions += checkQuery(operand, deeper(depth), false);
    else conditions += name === '$all' ? (operand as unknown[]).length : 1;
  }
  return conditions;
}

function checkPath(path: string, onEnvelope: boolean): void {
  const parts = path.split('.');
  if (parts.some((part) => !part || part in Object.prototype)) throw new BadFilter(`has the unusable path "${path}"`);
  if (onEnvelope && !ENVELOPE_FIELDS.includes(parts[0]!)) {
    throw new BadFilter(`has "${path}", which is not in the envelope: did you mean "data.${path}"?`);
  }
}

function deeper(depth: number): number {
  if (depth >= MOST_DEPTH) throw new BadFilter(`nests deeper than ${MOST_DEPTH} levels`);
  return depth + 1;
}

export const filterRule: Rule = (value) => {
  if (Buffer.byteLength(JSON.stringify(value)) > MOST_BYTES) return `is larger than ${MOST_BYTES} bytes`;
  try {
    return checkQuery(value, 0, true) > MOST_CONDITIONS ? `has more than ${MOST_CONDITIONS} conditions` : undefined;
  } catch (error) {
    if (error instanceof BadFilter) return error.message;
    throw error;
  }
};

type Operator = Parameters<typeof sift.createEqualsOperation>;

/** sift's own `$in` compares every value with every element; a set keeps long lists cheap. */
function $in(
  values: unknown[],
  query: Operator[1],
  options: Operator[2],
): ReturnType<typeof sift.createEqualsOperation> {
  const set = new Set(values);
  return sift.createEqualsOperation((value: unknown) => set.has(value ?? null), query, options);
}

const { $eq, $ne, $gt, $gte, $lt, $lte, $all, $exists, $size, $elemMatch, $not, $and, $or, $nor } = sift;
const operations = {
  ...{ $eq, $ne, $gt, $gte, $lt, $lte, $all, $exists, $size, $elemMatch, $not, $and, $or, $nor, $in },
  $nin: (values: unknown[], query: Operator[1], options: Operator[2]) => $not({ $in: values }, query, options, '$not'),
};

/** Takes a filter that `filterRule` accepted. */
export const compileFilter = (filter: object): Filter => sift.createQueryTester<object, object>(filter, { operations });
