import { isUtf8 } from 'node:buffer';
import { memberSpans, type Span } from './json-spans.js';
import { Problem } from './problem.js';
import { isObject } from './rules.js';

export const MOST_NESTING = 128;

/** A JSON object both ways: as parsed values, and as places in the bytes that were sent. */
export interface JsonObject {
  bytes: Buffer;
  values: Record<string, unknown>;
  spans: Map<string, Span>;
}

/** Where the text starts, past any byte-order mark. */
const startOf = (bytes: Buffer): number => (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0);

const malformed = (detail: string): Problem => new Problem(400, 'malformed', detail);

export function decodeText(bytes: Buffer): string {
  if (!isUtf8(bytes)) throw malformed('The body is not valid UTF-8. Send it in that encoding, uncompressed.');
  return bytes.toString('utf8', startOf(bytes));
}

export function parseJsonObject(bytes: Buffer): JsonObject {
  const text = decodeText(bytes);
  let values: unknown;
  try {
    values = JSON.parse(text);
  } catch (error) {
    throw malformed(`The body is not valid JSON: ${(error as Error).message}`);
  }
  if (!isObject(values)) throw malformed('The body must be a JSON object.');
  return jsonObjectAt(bytes, startOf(bytes), values);
}

/** Pairs an already parsed object with its bytes. An integer `tenant_id` becomes its digits, however many. */
export function jsonObjectAt(bytes: Buffer, start: number, values: Record<string, unknown>): JsonObject {
  const spans = memberSpans(bytes, start);
  if (typeof values.tenant_id === 'number') {
    const { start, end } = spans.get('tenant_id')!;
    const digits = bytes.toString('latin1', start, end);
    if (/^-?\d+$/.test(digits)) values.tenant_id = digits;
  }
  return { bytes, values, spans };
}
