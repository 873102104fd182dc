import { HOUR, isObject, MINUTE, SECOND } from '@hookwright/common';
import { Egress, parseTargetUrl, type Answer, type TlsIdentity } from '@hookwright/egress';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { rootCertificates } from 'node:tls';
import type { OAuth2Client } from '../credentials/credentials.js';
import { basicAuthorization, USER_AGENT, type Endpoint } from './endpoint.js';

export type TokenResult = { token: string; cached: boolean } | { error: { code: string; message: string } };

const MOST_ANSWER_BYTES = 64 * 1024;
const STANDARD_ERROR = /^(invalid|unauthorized|unsupported|access)_[a-z_]{1,20}$/;

const cacheKeyOf = ({ row, access }: Endpoint): string => row.key + JSON.stringify(access.oauth2);

/** The token server may have a public certificate even though the receiver has a private one. */
const withPublicRoots = (tls?: TlsIdentity): TlsIdentity | undefined =>
  tls?.ca ? { ...tls, ca: [tls.ca, ...rootCertificates].join('\n') } : tls;

function membersOf({ body }: Answer): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(body.toString());
    return isObject(value) ? value : {};
  } catch {
    return {};
  }
}

/** OAuth2 client-credentials tokens, fetched once for all the requests that need one. */
@Injectable()
export class AccessTokens {
  private readonly tokens = new LRUCache<string, string>({ max: 10_000, ttl: HOUR });
  private readonly fetching = new Map<string, Promise<TokenResult>>();

  constructor(private readonly egress: Egress) {}

  async get(endpoint: Endpoint, deadline: number): Promise<TokenResult> {
    const key = cacheKeyOf(endpoint);
    const token = this.tokens.get(key);
    if (token) return { token, cached: true };
    if (!this.fetching.has(key)) {
      this.fetching.set(
        key,
        this.fetch(key, endpoint, deadline).finally(() => this.fetching.delete(key)),
      );
    }
    return this.fetching.get(key)!;
  }

  /** Forgets a token that the receiver refused, unless a newer one has replaced it. */
  discard(endpoint: Endpoint, token: string): void {
    const key = cacheKeyOf(endpoint);
    if (this.tokens.peek(key) === token) this.tokens.delete(key);
  }

  private async fetch(key: string, { access }: Endpoint, deadline: number): Promise<TokenResult> {
    const tls = withPublicRoots(access.tls);
    let answer = await this.request(access.oauth2!, tls, 'header', deadline);
    // RFC 6749 asks servers to take the client's login in a header, but some take it only in the form.
    if (answer.status === 400 || answer.status === 401)
      answer = await this.request(access.oauth2!, tls, 'form', deadline);
    if (answer.error) {
      const code = answer.error.code === 'blocked_address' ? answer.error.code : 'oauth2';
      return { error: { code, message: `The OAuth2 token could not be fetched. ${answer.error.message}` } };
    }
    const { access_token: token, expires_in, error } = membersOf(answer);
    if (answer.status! >= 300 || typeof token !== 'string' || !/^[!-~]+$/.test(token)) {
      // Its body may hold secrets, so only a standard error code is repeated.
      const cause = typeof error === 'string' && STANDARD_ERROR.test(error) ? error : 'no usable access_token';
      return { error: { code: 'oauth2', message: `The OAuth2 token server answered ${answer.status} with ${cause}.` } };
    }
    const lifeMs = Number(expires_in ?? HOUR / SECOND) * SECOND;
    if (lifeMs > 0) this.tokens.set(key, token, { ttl: Math.ceil(lifeMs - Math.min(lifeMs / 5, MINUTE)) });
    return { token, cached: false };
  }

  private request(
    client: OAuth2Client,
    tls: TlsIdentity | undefined,
    login: 'header' | 'form',
    deadline: number,
  ): Promise<Answer> {
    const { token_url, client_id, client_secret, scope } = client;
    const form = new URLSearchParams({
      grant_type: 'client_credentials',
      ...(scope && { scope }),
      ...(login === 'form' && { client_id, client_secret }),
    });
    const headers = [
      'Content-Type',
      'application/x-www-form-urlencoded',
      'Accept',
      'application/json',
      'User-Agent',
      USER_AGENT,
    ];
    if (login === 'header') {
      headers.push(
        'Authorization',
        basicAuthorization(encodeURIComponent(client_id), encodeURIComponent(client_secret)),
      );
    }
    const { origin, path } = parseTargetUrl(token_url);
    const limits = { timeoutMs: Math.max(1, deadline - Date.now()), maxBodyBytes: MOST_ANSWER_BYTES };
    return this.egress.post({ origin, path, tls }, headers, Buffer.from(form.toString()), limits);
  }
}
