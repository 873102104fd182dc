import { isObject, SECOND, TookTooLong, withinTime, type FieldError } from '@hookwright/common';
import { Ajv2020, type Options, type ValidateFunction } from 'ajv/dist/2020.js';
import { RE2JS } from 're2js';
import { bundle, DEFS, inPlace, standalone, targetOf, type Bundle, type Schema, type SchemaObject } from './bundle.js';
import { fieldErrorOf } from './field-error.js';
import { addKeywords } from './keywords.js';
import { BadSchema } from './references.js';

// A schema runs while publishers wait, so every check is either cheap by construction or runs against the clock.

/** Checks a value of about `bytes` bytes, and names what is wrong by its path below `field`. */
export type Validate = (value: unknown, bytes: number, field: string) => FieldError | undefined;

/** How many subschemas may apply to one and the same value. */
const MOST_IN_PLACE = 5000;
/** How many references a check may follow. Recursion through several branches at once could otherwise double at each level. */
const stepsFor = (bytes: number): number => 50_000 + 2 * bytes;

/** Far above what a sensible schema needs for the largest event. */
const TIME_LIMIT_MS = 2 * SECOND;
/** Below this, even every subschema on every value, or a format that takes quadratic time, is soon done. */
const isCheap = (bytes: number, schemaBytes: number): boolean => bytes * Math.max(schemaBytes, 2000) < 2e7;

/** Ajv tells patterns apart by their text. */
type Pattern = Pick<RegExp, 'test'> & { toString(): string };

/** RE2 runs in linear time, but has no look-around, back-references or very long repeats. */
function linearPattern(pattern: string): Pattern | undefined {
  try {
    const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
    return { test: (text) => compiled.test(text), toString: () => pattern };
  } catch {
    return undefined;
  }
}

function backtrackingPattern(pattern: string): RegExp {
  try {
    // The Unicode mode refuses needless escapes, such as the \' of zod's e-mail pattern.
    return new RegExp(pattern, /\\[pu]\{/i.test(pattern) ? 'u' : '');
  } catch (error) {
    throw new BadSchema(`has a pattern that cannot be used: ${(error as Error).message}`);
  }
}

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

class Checker {
  mayBacktrack = false;
  private steps = 0;
  private readonly check: ValidateFunction;

  constructor(bundled: Bundle) {
    const regExp = (pattern: string): Pattern => {
      const linear = linearPattern(pattern);
      this.mayBacktrack ||= !linear;
      return linear ?? backtrackingPattern(pattern);
    };
    const code = { optimize: false, regExp: Object.assign(regExp, { code: 're2js' }) };
    const ajv = new Ajv2020({ ...OPTIONS, meta: false, validateSchema: false, code });
    addKeywords(ajv);
    ajv.addKeyword({
      keyword: 'countsAsStep',
      before: '$ref',
      errors: false,
      validate: () => {
        if (--this.steps < 0) throw new RangeError('too many steps');
        return true;
      },
    });
    try {
      this.check = ajv.compile(standalone(bundled));
    } catch (error) {
      throw error instanceof BadSchema ? error : new BadSchema(`cannot be used: ${(error as Error).message}`);
    }
  }

  errorIn(value: unknown, bytes: number, field: string): FieldError | undefined {
    this.steps = stepsFor(bytes);
    return this.check(value) ? undefined : fieldErrorOf(this.check.errors!, field);
  }
}

/** Proves that a schema compiles, without the definitions that are known to. It adds its own to those. */
function compileWhatIsNew({ schema, definitions }: Bundle, known: Set<string>): void {
  const rest = [...definitions].map(([name, definition]): [string, Schema] => {
    const text = JSON.stringify(definition);
    if (known.has(text)) return [name, true];
    known.add(text);
    return [name, definition];
  });
  // A definition that is left out refers to nothing, so the others are named here.
  const allOf = [schema, ...rest.map(([name]) => ({ $ref: DEFS + name }))];
  new Checker({ schema: { allOf }, definitions: new Map(rest) });
}

/**
 * Throws `BadSchema` for one that is invalid or could run away. The types of one document share most of their
 * definitions; with one `compiledBefore` for them all, each is compiled once, and a whole schema only if it is used.
 */
export function compileSchema(given: unknown, compiledBefore?: Set<string>): Validate {
  const subschemas: SchemaObject[] = [];
  const bundled = bundle(given, given, DEFS, (schema) => subschemas.push(schema));
  if (!metaSchema.validateSchema(standalone(bundled))) {
    const { instancePath, message } = metaSchema.errors![0]!;
    throw new BadSchema(`is not a valid JSON Schema: ${instancePath || 'it'} ${message}`);
  }
  refuseRunaway(bundled, subschemas);
  for (const definition of bundled.definitions.values()) if (isObject(definition)) definition.countsAsStep = true;
  const schemaBytes = JSON.stringify(given).length;

  let compiled: Checker | undefined;
  if (compiledBefore) compileWhatIsNew(bundled, compiledBefore);
  else compiled = new Checker(bundled);
  return (value, bytes, field) => {
    const checker = (compiled ??= new Checker(bundled));
    const check = (): FieldError | undefined => checker.errorIn(value, bytes, field);
    try {
      return isCheap(bytes, schemaBytes) && !checker.mayBacktrack ? check() : withinTime(TIME_LIMIT_MS, check);
    } catch (error) {
      // It may have been stopped halfway through a change to a pattern's cache.
      if (error instanceof TookTooLong) compiled = undefined;
      else if (!(error instanceof RangeError)) throw error;
      return { field, message: "takes too many steps to check against the event type's schema" };
    }
  };
}
