import { SECOND, type EventKey } from '@hookwright/common';
import type { Database, EventRow } from '@hookwright/database';
import type { SelectQueryBuilder } from 'typeorm';

/** One statement reads at most this much, so that none runs long. */
const CHUNK_EVENTS = 20_000;
const CHUNK_BYTES = 48 * 1024 * 1024;
/** After this a search gives what it has, with a cursor to go on from. */
const PATIENCE_MS = 1.2 * SECOND;

/** Payloads are kept as they were written, and JSON can spell one text in several ways. */
function spellings(text: string): string[] {
  const quoted = JSON.stringify(text).slice(1, -1);
  const ascii = quoted.replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const all = [text, quoted, ascii, ascii.replaceAll('/', '\\/')];
  return [...new Set(all.map((spelling) => spelling.replace(/[A-Z]/g, (letter) => letter.toLowerCase())))];
}

interface Chunk {
  found: EventKey[] | null;
  last: EventKey | null;
}

/**
 * The first `count` of `events` (ordered newest first) whose payload holds the text, whatever the case of its ASCII
 * letters. There is no index, which would cost every publish; if time runs out, `stoppedAt` says how far it got.
 */
export async function searchPayloads(
  database: Database,
  events: SelectQueryBuilder<EventRow>,
  text: string,
  count: number,
): Promise<{ keys: EventKey[]; stoppedAt?: EventKey }> {
  const deadline = Date.now() + PATIENCE_MS;
  const needles = spellings(text);
  const payload = `convert_from(data || coalesce(versions, ''), 'UTF8') collate "C"`;
  const haystack = needles.some((needle) => /[a-z]/.test(needle)) ? `lower(${payload})` : payload;
  const keys: EventKey[] = [];
  const candidates = events
    .select(['event.key as key', 'event.data as data', 'event.versions as versions'])
    .limit(CHUNK_EVENTS);
  for (let chunk = candidates; ;) {
    const [source, values] = chunk.getQueryAndParameters() as [string, unknown[]];
    const holds = needles.map((_, index) => `strpos(${haystack}, $${values.length + index + 1}) > 0`).join(' or ');
    const { found, last } = await database.queryOne<Chunk>(
      `select (array_agg(key::text order by key desc) filter (where ${holds}))[:${count}] as found, min(key) as last
       from (select *, sum(octet_length(data)) over (order by key desc rows unbounded preceding) as bytes from (${source}) e) sized
       where bytes <= ${CHUNK_BYTES}`,
      [...values, ...needles],
    );
    keys.push(...(found ?? []));
    if (!last || keys.length >= count) return { keys: keys.slice(0, count) };
    if (Date.now() > deadline) return { keys, stoppedAt: last };
    chunk = candidates.clone().andWhere('event.key < :searched', { searched: last });
  }
}
