import { unescape } from 'node:querystring';

// The longest URL that common servers and proxies all accept.
const MAX_URL_LENGTH = 2048;

const URL_PARTS = /^(https?:\/\/[^/?#]+)([^#]*)/i;
const NAME_OR_ADDRESS = /^(\[.+\]|[\w-]{1,63}(\.[\w-]{1,63})*\.?)$/;
const UNFIT_FOR_REQUEST_LINE = /[^!-~]+/g;

export class InvalidUrlError extends Error {
  override readonly name = 'InvalidUrlError';
}

export interface TargetUrl {
  origin: string;
  /** Path and query. */
  path: string;
  username: string;
  password: string;
}

/** Normalises the host but keeps path and query as typed, since receivers sign and compare them. */
export function parseTargetUrl(text: string): TargetUrl {
  const typed = text.trim();
  refuseLong(typed);
  if (/\p{Cc}/u.test(typed) || !typed.isWellFormed()) {
    throw new InvalidUrlError('The URL must not contain control characters or broken Unicode.');
  }
  // Parsers disagree on whether a backslash before the query is a slash, and so on which host is meant.
  if (/^[^?#]*\\/.test(typed)) throw new InvalidUrlError('The URL must not contain a backslash; write it as %5C.');

  const [, start, rest = ''] = URL_PARTS.exec(typed) ?? [];
  if (!start) throw new InvalidUrlError('The URL must begin with https:// or http:// and a host.');

  const { origin, username, password } = parseAuthority(start);
  const path = (rest.startsWith('/') ? rest : `/${rest}`).replace(UNFIT_FOR_REQUEST_LINE, encodeURIComponent);
  // Encoding lengthens it, and what is stored must parse again.
  refuseLong(origin + path);
  return { origin, path, username: unescape(username), password: unescape(password) };
}

function parseAuthority(start: string): URL {
  const url = URL.canParse(start) ? new URL(start) : null;
  if (!url || url.port === '0' || !NAME_OR_ADDRESS.test(url.hostname)) {
    throw new InvalidUrlError(
      'The host or port of the URL is not valid. If it has a password, percent-encode any "/", "?" or "#" in it.',
    );
  }
  return url;
}

function refuseLong(url: string): void {
  if (url.length > MAX_URL_LENGTH) throw new InvalidUrlError(`The URL must have at most ${MAX_URL_LENGTH} characters.`);
}
