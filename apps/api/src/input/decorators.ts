import { isObject, type Rule } from '@hookwright/common';
import type { Type } from '@nestjs/common';
import { applyDecorators } from '@nestjs/common';
import { IsDefined, IsIn, ValidateBy, ValidateNested } from 'class-validator';

export const NESTED_DTO = Symbol('nested DTO');

/** Checks a field with one of the rules that the libraries share. */
export const Follows = (rule: Rule): PropertyDecorator =>
  ValidateBy({
    name: 'follows',
    validator: { validate: (value) => !rule(value), defaultMessage: (context) => rule(context?.value)! },
  });

export const Required = (): PropertyDecorator => IsDefined({ message: 'is required' });

export const OneOf = (choices: readonly string[]): PropertyDecorator =>
  IsIn(choices, { message: `must be one of ${choices.join(', ')}` });

const objectRule: Rule = (value) => (isObject(value) ? undefined : 'must be an object');

export const Nested = (dto: Type): PropertyDecorator =>
  applyDecorators(Reflect.metadata(NESTED_DTO, dto), Follows(objectRule), ValidateNested());

const objectsRule: Rule = (value) =>
  Array.isArray(value) && value.every(isObject) ? undefined : 'must be an array of objects';

export const NestedList = (dto: Type): PropertyDecorator =>
  applyDecorators(Reflect.metadata(NESTED_DTO, dto), Follows(objectsRule), ValidateNested());
