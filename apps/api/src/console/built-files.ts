import { negotiate } from '@fastify/accept-negotiator';
import { contentType } from 'mime-types';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { brotliCompress, constants, gzip } from 'node:zlib';

const COMPRESSORS = {
  // The default quality, 11, would keep the first visitor waiting for seconds.
  br: (bytes: Buffer) => promisify(brotliCompress)(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 6 } }),
  gzip: (bytes: Buffer) => promisify(gzip)(bytes),
};

type Encoding = keyof typeof COMPRESSORS;

export class BuiltFile {
  private readonly compressed: Partial<Record<Encoding, Promise<Buffer>>> = {};

  constructor(
    readonly type: string,
    readonly bytes: Buffer,
  ) {}

  /** The best encoding that an `Accept-Encoding` header allows, if this file gains from one. */
  encodingFor(accepted = ''): Encoding | null {
    return /text|json|xml/.test(this.type) ? negotiate(accepted, Object.keys(COMPRESSORS) as Encoding[]) : null;
  }

  /** Compresses once, so that strangers cannot spend the server's time. */
  encodedAs(encoding: Encoding): Promise<Buffer> {
    return (this.compressed[encoding] ??= COMPRESSORS[encoding](this.bytes));
  }
}

/** By URL path. They are held in memory, so no request names a file, and a rebuild does not break a running server. */
export function readBuiltFiles(folder: string): Map<string, BuiltFile> {
  const entries = existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
  const files = entries.filter((entry) => entry.isFile()).map((entry) => path.join(entry.parentPath, entry.name));
  return new Map(
    files.map((file) => [
      path.relative(folder, file).replaceAll(path.sep, '/'),
      new BuiltFile(contentType(path.extname(file)) || 'application/octet-stream', readFileSync(file)),
    ]),
  );
}
