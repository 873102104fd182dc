import type { OpenAPIObject } from '@nestjs/swagger';

/**
 * TypeScript has only `number`, which generated clients turn into floats. Every numeric field of this API is whole.
 * A schema that does take fractions says so with `x-fractional`.
 */
export function markIntegers(document: OpenAPIObject): OpenAPIObject {
  return JSON.parse(JSON.stringify(document), function (this: object, name, value: unknown) {
    if (name !== 'type' || 'x-fractional' in this) return value;
    const whole = (type: unknown): unknown => (type === 'number' ? 'integer' : type);
    return Array.isArray(value) ? value.map(whole) : whole(value);
  }) as OpenAPIObject;
}
