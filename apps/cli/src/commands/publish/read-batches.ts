import { PassThrough, pipeline, type Readable } from 'node:stream';
import { EventSplitter, type Piece } from './split-events.js';

const MOST_BATCH_EVENTS = 1000;
/** A batch holds at most what was read ahead and one event more, which stays well below the API's 10 MiB. */
const READ_AHEAD_BYTES = 2 * 1024 * 1024;

/**
 * Gives the events that have arrived, so a file makes full batches and a slow pipe never waits for one to fill.
 * At a bad event, it gives those before it and then throws.
 */
export async function* readBatches(input: Readable, complete: (piece: Piece) => Piece): AsyncGenerator<Piece[]> {
  function* inBatches(pieces: Iterable<Piece>): Generator<Piece[]> {
    const batch: Piece[] = [];
    try {
      for (const piece of pieces) if (batch.push(complete(piece)) === MOST_BATCH_EVENTS) yield batch.splice(0);
    } finally {
      if (batch.length) yield batch;
    }
  }

  const splitter = new EventSplitter();
  // A failure to read reaches the loop through this stream.
  const readAhead = pipeline(input, new PassThrough({ readableHighWaterMark: READ_AHEAD_BYTES }), () => {});
  for await (const chunk of readAhead) yield* inBatches(splitter.take(chunk as Buffer));
  yield* inBatches(splitter.end());
}
