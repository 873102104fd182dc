import { isObject, type FieldError } from '@hookwright/common';
import { Ajv2020, type CodeOptions, type ErrorObject, type Options } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { RE2JS } from 're2js';
import {
  BadSchema,
  bundle,
  DEFS,
  inPlace,
  standalone,
  targetOf,
  type Bundle,
  type Schema,
  type SchemaObject,
} from './bundle.js';

// A schema runs while publishers wait, so none may take more than time in proportion to the payload.

/** Checks a value of about `bytes` bytes, and names what is wrong by its path below `field`. */
export type Validate = (value: unknown, bytes: number, field: string) => FieldError | undefined;

/** How many subschemas may apply to one and the same value. */
const MOST_IN_PLACE = 5000;
/** How many references a check may follow. Recursion through several branches at once could otherwise double at each level. */
const stepsFor = (bytes: number): number => 50_000 + 2 * bytes;

const linearRegExp: CodeOptions['regExp'] = Object.assign(
  (pattern: string) => {
    try {
      const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
      return { test: (text: string) => compiled.test(text), toString: () => pattern };
    } catch (error) {
      const cause = `${(error as Error).message}. Look-around and back-references are not supported`;
      throw new BadSchema(`has a pattern that cannot be used: ${cause}`);
    }
  },
  { code: 're2js' },
);

const OPTIONS: Options = { strict: false, logger: false, inlineRefs: false, ownProperties: true };
const metaSchema = new Ajv2020(OPTIONS);

/** Refuses references that go round in a circle, or that multiply, without ever stepping into the value. */
function refuseRunaway(bundled: Bundle, subschemas: SchemaObject[]): void {
  const sizes = new Map<Schema, number>();
  function sizeOf(schema: Schema | undefined): number {
    if (!isObject(schema)) return 1;
    if (sizes.get(schema) === Infinity) throw new BadSchema('refers to itself without end');
    if (!sizes.has(schema)) {
      sizes.set(schema, Infinity);
      const size = [targetOf(bundled, schema), ...inPlace(schema)].reduce((sum, part) => sum + sizeOf(part), 0);
      if (size > MOST_IN_PLACE) throw new BadSchema(`applies more than ${MOST_IN_PLACE} subschemas to one value`);
      sizes.set(schema, size);
    }
    return sizes.get(schema)!;
  }
  subschemas.forEach(sizeOf);
}

const canonical = (value: unknown): string =>
  JSON.stringify(value, (_, member: unknown) =>
    isObject(member) ? Object.fromEntries(Object.entries(member).sort(([a], [b]) => (a < b ? -1 : 1))) : member,
  );

function fieldErrorOf({ instancePath, params, message, keyword }: ErrorObject, field: string): FieldError {
  const { missingProperty, additionalProperty, unevaluatedProperty } = params as Record<string, string | undefined>;
  const member = missingProperty ?? additionalProperty ?? unevaluatedProperty;
  const parts = instancePath
    .split('/')
    .slice(1)
    .map((part) => part.replaceAll('~1', '/').replaceAll('~0', '~'));
  const path = [...parts, ...(member === undefined ? [] : [member])].map((part) =>
    /^\d+$/.test(part) ? `[${part}]` : `.${part}`,
  );
  const complaint = missingProperty
    ? 'is required'
    : member
      ? 'is not allowed'
      : keyword === 'uniqueItems'
        ? 'must not have duplicate items'
        : message;
  return { field: field + path.join(''), message: `${complaint}, according to the event type's schema` };
}

/** Throws `BadSchema` for one that is invalid or could run away. */
export function compileSchema(given: unknown): Validate {
  const subschemas: SchemaObject[] = [];
  const bundled = bundle(given, given, DEFS, (schema) => subschemas.push(schema));
  if (!metaSchema.validateSchema(standalone(bundled))) {
    const { instancePath, message } = metaSchema.errors![0]!;
    throw new BadSchema(`is not a valid JSON Schema: ${instancePath || 'it'} ${message}`);
  }
  refuseRunaway(bundled, subschemas);

  let steps = 0;
  for (const definition of bundled.definitions.values()) if (isObject(definition)) definition.countsAsStep = true;
  const ajv = new Ajv2020({
    ...OPTIONS,
    meta: false,
    validateSchema: false,
    code: { optimize: false, regExp: linearRegExp },
  });
  formats.default(ajv);
  ajv.addKeyword({
    keyword: 'countsAsStep',
    before: '$ref',
    errors: false,
    validate: () => {
      if (--steps < 0) throw new RangeError('too many steps');
      return true;
    },
  });
  // Ajv's own compares every pair.
  ajv.removeKeyword('uniqueItems').addKeyword({
    keyword: 'uniqueItems',
    type: 'array',
    errors: false,
    validate: (unique: boolean, items: unknown[]) => !unique || new Set(items.map(canonical)).size === items.length,
  });

  let check: ReturnType<typeof ajv.compile>;
  try {
    check = ajv.compile(standalone(bundled));
  } catch (error) {
    throw error instanceof BadSchema ? error : new BadSchema(`cannot be used: ${(error as Error).message}`);
  }
  return (value, bytes, field) => {
    steps = stepsFor(bytes);
    try {
      // Of a failed `oneOf` Ajv lists each branch's error, and last the verdict.
      return check(value) ? undefined : fieldErrorOf(check.errors!.at(-1)!, field);
    } catch (error) {
      if (error instanceof RangeError)
        return { field, message: "takes too many steps to check against the event type's schema" };
      throw error;
    }
  };
}
