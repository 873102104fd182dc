/** Where a JSON value lies in its document's bytes, and how deeply it nests (0 for a scalar). */
export interface Span {
  start: number;
  end: number;
  depth: number;
}

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const COLON = 0x3a;
const SPACE = 0x20;
// Setting this bit turns a square bracket into the matching brace.
const BRACE_BIT = 0x20;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;

function endOfString(json: Buffer, start: number): number {
  let at = start + 1;
  for (let byte; (byte = json[at]) !== QUOTE;) at += byte === BACKSLASH ? 2 : 1;
  return at + 1;
}

/**
 * The values directly inside the array or object that opens at or after `from`; an object's names and values
 * alternate. The bytes must be JSON that `JSON.parse` has accepted, so nothing is checked here.
 */
export function childSpans(json: Buffer, from: number): Span[] {
  const children: Span[] = [];
  let child: Span | undefined;
  let level = 0;
  let at = from;
  while (json[at]! <= SPACE) at++;
  for (at++; ;) {
    const byte = json[at]!;
    if (byte <= SPACE) {
      at++;
    } else if (level === 0 && (byte === COMMA || byte === COLON)) {
      child = undefined;
      at++;
    } else {
      if ((byte | BRACE_BIT) === CLOSE_BRACE && level-- === 0) return children;
      if (!child) children.push((child = { start: at, end: at, depth: 0 }));
      if ((byte | BRACE_BIT) === OPEN_BRACE && ++level > child.depth) child.depth = level;
      child.end = at = byte === QUOTE ? endOfString(json, at) : at + 1;
    }
  }
}

/** An object's members by name. Of two with one name the last counts, as it does for `JSON.parse`. */
export function memberSpans(json: Buffer, from: number): Map<string, Span> {
  const spans = childSpans(json, from);
  const members = new Map<string, Span>();
  for (let index = 0; index < spans.length; index += 2) {
    const { start, end } = spans[index]!;
    members.set(JSON.parse(json.toString('utf8', start, end)) as string, spans[index + 1]!);
  }
  return members;
}

/** How many object members the text spells out, at every depth. */
export function countMembers(json: Buffer): number {
  let count = 0;
  for (let at = 0; at < json.length; at = json[at] === QUOTE ? endOfString(json, at) : at + 1)
    if (json[at] === COLON) count++;
  return count;
}

export const bytesOf = (json: Buffer, { start, end }: Span): Buffer => json.subarray(start, end);
