import { invalid } from '@hookwright/common';
import { InvalidUrlError, parseTargetUrl, problemOfTlsIdentity, type Egress, type TargetUrl } from '@hookwright/egress';
import type { SubscriptionInput } from '../subscription-input.js';
import { MASK, type Access } from './credentials.js';

/** A URL as it is shown, with what opens its door. */
export interface Target {
  url: string;
  access: Access;
}

type TargetInput = Pick<SubscriptionInput, 'url' | 'headers' | 'oauth2' | 'tls'>;
type Guard = Pick<Egress, 'refusalOf'>;

export const originOf = (url: string): string => parseTargetUrl(url).origin;

/** Parses a URL that a request gave, or refuses it under the name `field`. */
export function checkedUrl(field: string, text: string, guard?: Guard): TargetUrl {
  try {
    const url = parseTargetUrl(text);
    const refusal = guard?.refusalOf(url.origin);
    if (refusal) throw new InvalidUrlError(refusal);
    return url;
  } catch (error) {
    throw error instanceof InvalidUrlError ? invalid(field, `is refused: ${error.message}`) : error;
  }
}

/** A user name with no password is an API key, so then it is the name that is masked. */
function maskedUrl(text: string, { username, password }: TargetUrl): string {
  const login = password ? `${encodeURIComponent(username)}:${MASK}@` : username ? `${MASK}@` : '';
  return text.trim().replace(/^([^/]*\/\/)([^/?#]*@)?/, (_, scheme: string) => scheme + login);
}

function unmasked(field: string, given: string, stored: string | undefined): string {
  if (given !== MASK) return given;
  if (stored === undefined)
    throw invalid(field, 'has a masked value, but none is stored for this origin: give the real one');
  return stored;
}

function basicOf({ username, password }: TargetUrl, kept: Access | undefined): Access['basic'] {
  if (!username && !password) return undefined;
  return {
    username: unmasked('url', username, kept?.basic?.username),
    password: unmasked('url', password, kept?.basic?.password),
  };
}

function headersOf(given: Record<string, string>, kept: Access | undefined): Access['headers'] {
  const stored = new Map(Object.entries(kept?.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]));
  const entries = Object.entries(given).map(([name, value]): [string, string] => [
    name,
    unmasked(`headers.${name}`, value.trim(), stored.get(name.toLowerCase())),
  ]);
  return Object.fromEntries(entries);
}

function oauth2Of(given: NonNullable<TargetInput['oauth2']>, kept: Access | undefined, guard: Guard): Access['oauth2'] {
  const { origin, username, password } = checkedUrl('oauth2.token_url', given.token_url, guard);
  if (username || password) throw invalid('oauth2.token_url', 'must not hold a login: use client_id and client_secret');
  const stored = kept?.oauth2 && originOf(kept.oauth2.token_url) === origin ? kept.oauth2.client_secret : undefined;
  const client_secret = unmasked('oauth2.client_secret', given.client_secret, stored);
  return { ...given, token_url: given.token_url.trim(), client_secret };
}

function tlsOf(given: NonNullable<TargetInput['tls']>, kept: Access | undefined): Access['tls'] {
  const tls = {
    ...given,
    client_key: given.client_key && unmasked('tls.client_key', given.client_key, kept?.tls?.client_key),
  };
  if (!tls.client_cert && !tls.client_key && !tls.ca) throw invalid('tls', 'needs client_cert and client_key, or ca');
  const problem = problemOfTlsIdentity(tls);
  if (problem) throw invalid(`tls.${problem.field}`, `is refused: ${problem.message}`);
  return tls;
}

/** Dropping them in silence would break deliveries, and keeping them would hand them to a stranger. */
function requireCredentialsAgain({ headers, oauth2, tls }: Access, input: TargetInput): void {
  const held = { headers: Object.keys(headers).length > 0, oauth2: Boolean(oauth2), tls: Boolean(tls?.client_key) };
  for (const field of ['headers', 'oauth2', 'tls'] as const) {
    if (held[field] && input[field] === undefined) {
      throw invalid(field, 'must be given again, or set to null, because the URL is on a new origin');
    }
  }
}

function requireOneAuthorization({ basic, headers, oauth2 }: Access): void {
  const header = Object.keys(headers).some((name) => name.toLowerCase() === 'authorization');
  if ([basic, header, oauth2].filter(Boolean).length > 1) {
    const field = oauth2 ? 'oauth2' : 'headers';
    throw invalid(field, 'conflicts: give only one of a login in the URL, an Authorization header and oauth2');
  }
}

/** The target that results from applying `input`, whose URL has been checked, to `stored`. Stored credentials carry over only within an origin. */
export function targetFrom(input: TargetInput, stored: Target | undefined, guard: Guard): Target {
  const text = input.url ?? stored!.url;
  const url = parseTargetUrl(text);
  const kept = stored && originOf(stored.url) === url.origin ? stored.access : undefined;
  if (stored && !kept) requireCredentialsAgain(stored.access, input);
  const access: Access = {
    basic: basicOf(url, kept),
    headers: input.headers === undefined ? (kept?.headers ?? {}) : headersOf(input.headers ?? {}, kept),
    oauth2: input.oauth2 === undefined ? kept?.oauth2 : input.oauth2 ? oauth2Of(input.oauth2, kept, guard) : undefined,
    tls: input.tls === undefined ? stored?.access.tls : input.tls ? tlsOf(input.tls, kept) : undefined,
  };
  requireOneAuthorization(access);
  return { url: maskedUrl(text, url), access };
}

/** Whether two URLs lead to the same place, whatever their logins. */
export function isSamePlace(a: string, b: string): boolean {
  const [first, second] = [parseTargetUrl(a), parseTargetUrl(b)];
  return first.origin === second.origin && first.path === second.path;
}
