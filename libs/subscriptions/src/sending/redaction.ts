import { MASK } from '../credentials/credentials.js';

/** A shorter value is no secret, and masking it would shred the answer. */
const SHORTEST = 4;

/** The ways in which a receiver that echoes its request may spell a value. */
function spellings(secret: string): string[] {
  const json = JSON.stringify(secret).slice(1, -1);
  const html = secret
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replaceAll('"', '&quot;');
  const hexEscaped = json.replace(/[<>&+=']/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`);
  return [secret, json, json.replaceAll('/', '\\/'), hexEscaped, html, encodeURIComponent(secret)];
}

/** Takes a subscription's secrets out of what its receiver answered, before that is stored. */
export class Redactor {
  /** How far past a cut to read, so that a secret which straddles the cut is still recognised. */
  readonly reach: number;
  private readonly needles: string[];

  constructor(secrets: string[]) {
    // The token of "Bearer token" may be echoed by itself.
    const parts = secrets.flatMap((secret) => [secret, secret.replace(/^(\S+ +|whsec_)/, '')]);
    const needles = new Set(parts.filter(({ length }) => length >= SHORTEST).flatMap(spellings));
    this.needles = [...needles].sort((a, b) => b.length - a.length);
    this.reach = Buffer.byteLength(this.needles[0] ?? '');
  }

  /** The first `length` characters, masked. A secret that starts within them is masked whole. */
  redact(text: string, length: number): string {
    let end = length;
    for (const needle of text.length > length ? this.needles : []) {
      const start = text.lastIndexOf(needle, length - 1);
      if (start >= 0) end = Math.max(end, start + needle.length);
    }
    let masked = text.slice(0, end);
    for (const needle of this.needles) if (masked.includes(needle)) masked = masked.replaceAll(needle, MASK);
    return masked.slice(0, length);
  }
}
