import { StreamableFile } from '@nestjs/common';

/** JSON that must go out as the bytes it is. */
export const rawJson = (bytes: Buffer): StreamableFile =>
  new StreamableFile(bytes, { type: 'application/json; charset=utf-8' });
