const CONTINUE_LINE = /^HTTP\/1\.[01] 100[ \r]/;
// Offsets in "HTTP/1.1 100 ".
const FIRST_DIGIT = 9;
const LAST_DIGIT = 11;
const ONE = '1'.charCodeAt(0);
const TWO = '2'.charCodeAt(0);

/**
 * Some servers send `100 Continue` to every POST. RFC 9110 has clients skip it, but undici hangs up, and the receiver
 * would get the event again and again. This turns it, in place, into a 102, which undici does skip.
 */
export function relabelContinue(chunk: Buffer): void {
  if (chunk[FIRST_DIGIT] === ONE && CONTINUE_LINE.test(chunk.toString('latin1', 0, LAST_DIGIT + 2))) {
    chunk[LAST_DIGIT] = TWO;
  }
}
