import { ApiProperty } from '@nestjs/swagger';

// Schemas that cannot be told from a TypeScript type.

const FRACTIONAL_NUMBER = { type: 'number', 'x-fractional': true };

export const AnyJson = (description: string, required = true): PropertyDecorator =>
  ApiProperty({
    description,
    required,
    anyOf: [
      { type: 'object', additionalProperties: true },
      { type: 'array', items: {} },
      FRACTIONAL_NUMBER,
      ...['string', 'boolean', 'null'].map((type) => ({ type })),
    ],
  });

export const TenantId = ({ required = false } = {}): PropertyDecorator =>
  ApiProperty({
    description: `Your own id for the customer.${required ? '' : ' Required unless the key is bound to a tenant.'}`,
    required,
    oneOf: [{ type: 'string', minLength: 1, maxLength: 128 }, { type: 'integer' }],
  });
