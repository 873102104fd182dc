import { StreamableFile } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';

export const rawBody = ({ body }: FastifyRequest): Buffer => (body as Buffer | undefined) ?? Buffer.alloc(0);

/** JSON that must go out as the bytes it is. */
export const rawJson = (json: Buffer | string): StreamableFile =>
  new StreamableFile(typeof json === 'string' ? Buffer.from(json) : json, { type: 'application/json; charset=utf-8' });
