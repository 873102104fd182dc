import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { BadEvent, NOT_UTF8, type Piece } from './split-events.js';

/** Fields that the command line gives for every event. */
export type SharedFields = Record<string, string | undefined>;

function parse(piece: Piece): Record<string, string | number | null | undefined> {
  if (!isUtf8(piece.bytes)) throw new BadEvent(piece, NOT_UTF8);
  try {
    return JSON.parse(piece.bytes.toString()) as Record<string, string>;
  } catch (error) {
    throw new BadEvent(piece, `it is not valid JSON: ${(error as Error).message.replace(/\s+/g, ' ')}`);
  }
}

/**
 * Gives a function that adds to each event what it lacks, and leaves its bytes alone. A missing id is a digest of
 * `seed` and of every event up to this one: a second run gives the same ids, while equal events get different ones.
 */
export function completer(shared: SharedFields, seed: string): (piece: Piece) => Piece {
  const history = createHash('sha256').update(JSON.stringify([seed, shared]));
  const sharedFields = Object.entries(shared).filter(([, value]) => value !== undefined);
  return (piece) => {
    const event = parse(piece);
    history.update(piece.bytes);
    const added: SharedFields = {};
    for (const [field, value] of sharedFields) {
      const own = event[field] ?? undefined;
      if (own === undefined) added[field] = value;
      else if ((typeof own === 'number' ? String(own) : own) !== value) {
        throw new BadEvent(
          piece,
          `${field} is ${JSON.stringify(own)}, but the command line says "${value}"`,
          'invalid',
        );
      }
    }
    if ((event.event_id ?? null) === null) added.event_id = `evt_${history.copy().digest('hex').slice(0, 32)}`;

    const members = JSON.stringify(added).slice(1);
    if (members === '}') return piece;
    const ending = Buffer.from(Object.keys(event).length ? `,${members}` : members);
    return { ...piece, bytes: Buffer.concat([piece.bytes.subarray(0, -1), ending]) };
  };
}
