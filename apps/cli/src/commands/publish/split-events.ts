/** The bytes of one event, and where in the input it starts. */
export interface Piece {
  bytes: Buffer;
  line: number;
  /** Counted from 1, for input that has many events on one line. */
  number: number;
}

type Place = Omit<Piece, 'bytes'>;

export class BadEvent extends Error {
  constructor(
    readonly place: Place,
    reason: string,
    readonly code = 'malformed',
  ) {
    super(reason);
  }
}

const MOST_EVENT_BYTES = 1024 * 1024;
const [NEWLINE, QUOTE, BACKSLASH, OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = Buffer.from('\n"\\{}[]');
/** With the bytes of a byte-order mark, which files that were joined have in their middle too. */
const SEPARATORS = new Set(Buffer.from(' \t\r\n,\ufeff'));
const BATCH_OPENING = /^\{\s*"events"\s*:\s*$/;
const LONGEST_BATCH_OPENING = 64;

export const NOT_UTF8 = 'it is not UTF-8; save the file in that encoding';

/**
 * Finds events in a stream of bytes, holding only the one that it is in. They may follow each other, as in JSON Lines,
 * or stand in an array or in the `{"events": […]}` of a batch. It only pairs brackets: each piece must still be parsed.
 */
export class EventSplitter {
  private line = 1;
  private count = 0;
  /** The brackets that must still close around the events, innermost last. */
  private readonly closers: number[] = [];
  private hasList = false;
  private startLine = 1;
  private earlierBytes: Buffer = Buffer.alloc(0);
  private depth = 0;
  private inString = false;
  private escaped = false;
  /** An event waits for what follows it on its line, which shows whether a stray brace ended it too early. */
  private held?: Piece;

  *take(chunk: Buffer): Generator<Piece> {
    let start = 0;
    const bytesTo = (end: number): Buffer => Buffer.concat([this.earlierBytes, chunk.subarray(start, end)]);
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at]!;
      if (byte === NEWLINE) this.line++;
      if (this.inString) this.stepInString(byte);
      else if (!this.depth) {
        start = at;
        const piece = this.stepBetweenEvents(byte);
        if (piece) yield piece;
      } else if (byte === QUOTE) this.inString = true;
      else if (byte === OPEN_BRACE) this.depth++;
      else if (byte === CLOSE_BRACE && !--this.depth) {
        this.held = { bytes: bytesTo(at + 1), line: this.startLine, number: ++this.count };
      } else if (
        byte === OPEN_BRACKET &&
        !this.closers.length &&
        this.earlierBytes.length + at - start < LONGEST_BATCH_OPENING &&
        BATCH_OPENING.test(bytesTo(at).toString())
      ) {
        this.depth = 0;
        this.closers.push(CLOSE_BRACE!);
        this.openList();
      }
    }
    if (!this.depth) return;
    this.earlierBytes = bytesTo(chunk.length);
    if (this.earlierBytes.length > MOST_EVENT_BYTES) {
      throw this.bad('the event lacks its closing brace, or is larger than the limit of 1 MiB');
    }
  }

  *end(): Generator<Piece> {
    if (this.depth) throw this.bad('the event lacks its closing brace');
    if (this.held) yield this.held;
    if (this.closers.length) throw this.bad('the input ends before its list of events is closed', this.line);
    // An export that failed leaves an empty file, while one with nothing to export can leave `[]`.
    if (!this.count && !this.hasList) throw this.bad('the input is empty');
  }

  private openList(): void {
    this.hasList = true;
    this.closers.push(CLOSE_BRACKET!);
  }

  private stepInString(byte: number): void {
    if (byte === NEWLINE) throw this.bad('a string lacks its closing quote', this.line - 1);
    this.inString = this.escaped || byte !== QUOTE;
    this.escaped = !this.escaped && byte === BACKSLASH;
  }

  /** Gives the event that was held, once it is known to be whole. */
  private stepBetweenEvents(byte: number): Piece | undefined {
    if (byte === OPEN_BRACE) {
      this.depth = 1;
      this.startLine = this.line;
      this.earlierBytes = Buffer.alloc(0);
    } else if (byte === OPEN_BRACKET && !this.closers.length) this.openList();
    else if (byte === this.closers.at(-1)) this.closers.pop();
    else if (!SEPARATORS.has(byte)) throw this.unexpected(byte);
    else if (byte !== NEWLINE) return undefined;
    const { held } = this;
    this.held = undefined;
    return held;
  }

  private unexpected(byte: number): BadEvent {
    const found = JSON.stringify(String.fromCharCode(byte));
    if (this.held) return new BadEvent(this.held, `${found} follows the event's closing brace`);
    // UTF-16 starts with one of these.
    if (byte === 0 || byte >= 0xfe) return this.bad(NOT_UTF8, this.line);
    return this.bad(`an event must be a JSON object, but this starts with ${byte < 0x80 ? found : 'text'}`, this.line);
  }

  private bad(reason: string, line = this.startLine): BadEvent {
    return new BadEvent({ line, number: this.count + 1 }, reason);
  }
}
