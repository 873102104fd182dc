import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { brotliCompress, constants, gzip } from 'node:zlib';

const TYPES: Record<string, string> = {
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.json': 'application/json',
  '.svg': 'image/svg+xml',
  '.txt': 'text/plain; charset=utf-8',
  '.ico': 'image/x-icon',
  '.png': 'image/png',
  '.woff': 'font/woff',
  '.woff2': 'font/woff2',
};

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
  encodingFor(accepted = ''): Encoding | undefined {
    if (!/text|json|xml/.test(this.type)) return undefined;
    const names = accepted.split(',').map((item) => (/q=0(\.0*)?\s*$/.test(item) ? '' : item.split(';')[0]!.trim()));
    return (Object.keys(COMPRESSORS) as Encoding[]).find((encoding) => names.includes(encoding));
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
      new BuiltFile(TYPES[path.extname(file)] ?? 'application/octet-stream', readFileSync(file)),
    ]),
  );
}
