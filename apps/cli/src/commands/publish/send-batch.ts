import { HookwrightError, RawJson, type Client } from '@hookwright/sdk';
import { BadEvent, type Piece } from './split-events.js';

export interface Tally {
  published: number;
  /** Events that the server already had. */
  duplicates: number;
}

/** With the client's back-off, about half a minute: a server's restart. */
const RETRIES = 8;

/** Refusals that one event can cause. A 404 is for another tenant than the key's. */
const isAboutAnEvent = (error: unknown): error is HookwrightError =>
  error instanceof HookwrightError && !!error.problem && [404, 409, 413, 422].includes(error.status!);

/** Publishes the events in order, up to the first that the server refuses, which it throws as a `BadEvent`. */
export async function sendBatch(client: Client, batch: Piece[], tally: Tally): Promise<void> {
  if (!batch.length) return;
  try {
    const events = batch.map(({ bytes }) => new RawJson(bytes.toString()));
    // A server that has never answered is more likely a wrong address than one that restarts.
    const retries = tally.published + tally.duplicates ? RETRIES : undefined;
    for (const { duplicate } of await client.publishBatch(events, { retries }))
      tally[duplicate ? 'duplicates' : 'published']++;
  } catch (error) {
    if (!isAboutAnEvent(error)) throw error;
    if (batch.length === 1) {
      throw new BadEvent(
        batch[0]!,
        error.message.replace(/events\[0\]\./g, '').replace('events[0]', 'the event'),
        error.code,
      );
    }
    // A batch is all or nothing. So it is cut around the event that was named, or else in half.
    const named = /^events\[(\d+)\]/.exec(error.errors[0]?.field ?? '')?.[1];
    const at = named ? Number(named) : batch.length >> 1;
    for (const part of [batch.slice(0, at), batch.slice(at, at + 1), batch.slice(at + 1)])
      await sendBatch(client, part, tally);
  }
}
