import { isUtf8 } from 'node:buffer';
import { isObjectAt, membersOf, scanJson, skipSpace, valueAt, type Span } from './json-spans.js';
import { Problem } from './problem.js';

export const MOST_NESTING = 128;

/** A JSON object as places in the bytes that were sent. */
export interface ScannedObject {
  bytes: Buffer;
  spans: Map<string, Span>;
}

/** The same with its members parsed. */
export interface JsonObject extends ScannedObject {
  values: Record<string, unknown>;
}

const malformed = (detail: string): Problem => new Problem(400, 'malformed', detail);

/** Where the text starts, past any byte-order mark. */
function startOfText(bytes: Buffer): number {
  if (!isUtf8(bytes)) throw malformed('The body is not valid UTF-8. Send it in that encoding, uncompressed.');
  return bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0;
}

export const decodeText = (bytes: Buffer): string => bytes.toString('utf8', startOfText(bytes));

/** `JSON.parse` says best what is wrong. */
function refuseSyntax(bytes: Buffer): never {
  try {
    JSON.parse(decodeText(bytes));
  } catch (error) {
    throw malformed(`The body is not valid JSON: ${(error as Error).message}`);
  }
  throw malformed('The body must be a JSON object.');
}

export function scanJsonObject(bytes: Buffer): ScannedObject {
  const start = skipSpace(bytes, startOfText(bytes));
  let scanned;
  try {
    scanned = isObjectAt(bytes, start) && scanJson(bytes, start);
  } catch {
    refuseSyntax(bytes);
  }
  if (!scanned || skipSpace(bytes, scanned.end) < bytes.length) refuseSyntax(bytes);
  return { bytes, spans: membersOf(bytes, scanned.children) };
}

/** An integer `tenant_id` becomes its digits, however many. */
export function memberValue(bytes: Buffer, name: string, span: Span): unknown {
  const value = valueAt(bytes, span);
  if (name !== 'tenant_id' || typeof value !== 'number') return value;
  const digits = bytes.toString('latin1', span.start, span.end);
  return /^-?\d+$/.test(digits) ? digits : value;
}

export function parseJsonObject(bytes: Buffer): JsonObject {
  const { spans } = scanJsonObject(bytes);
  const values = Object.fromEntries([...spans].map(([name, span]) => [name, memberValue(bytes, name, span)]));
  return { bytes, spans, values };
}
