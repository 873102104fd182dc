import { getSchemaPath, type OpenAPIObject } from '@nestjs/swagger';
import { ProblemDto } from './problem.dto.js';

type Operation = NonNullable<OpenAPIObject['paths'][string]['get']> & { 'x-roles'?: string[] };

const PROBLEMS = {
  400: 'The request is malformed.',
  401: 'The key is missing, unknown, expired or revoked.',
  403: "The key's role does not allow this.",
  404: 'There is no such thing among what the key may see.',
  409: 'It conflicts with the present state; `code` says how.',
  413: 'The body is over the limit.',
  422: 'A field is invalid or unknown; `errors` names each.',
  429: 'Too many requests. Try again after `Retry-After`.',
  503: 'The server is busy, or its database does not answer. Try again after `Retry-After`.',
};

const RETRY_AFTER = { 'Retry-After': { description: 'In seconds.', schema: { type: 'integer' } } };

function statusesOf(method: string, operation: Operation): string[] {
  if (!operation['x-roles']) return ['503'];
  const impossible = operation.requestBody ? [] : ['413'];
  if (method === 'get' && !['getEvent', 'getEventData'].includes(operation.operationId!)) impossible.push('409');
  return Object.keys(PROBLEMS).filter((status) => !impossible.includes(status));
}

/** Gives each operation its error responses, and says who may call it. */
export function addProblems(document: OpenAPIObject): void {
  const content = { 'application/problem+json': { schema: { $ref: getSchemaPath(ProblemDto) } } };
  for (const path of Object.values(document.paths)) {
    for (const [method, operation] of Object.entries(path) as [string, Operation][]) {
      for (const response of Object.values(operation.responses))
        if (response && 'description' in response) response.description ||= 'Success.';
      for (const status of statusesOf(method, operation)) {
        const description = PROBLEMS[Number(status) as keyof typeof PROBLEMS];
        operation.responses[status] = {
          description,
          content,
          ...(['429', '503'].includes(status) && { headers: RETRY_AFTER }),
        };
      }
      if (operation['x-roles']) operation.description = `Roles: ${operation['x-roles'].join(', ')}.`;
    }
  }
}
