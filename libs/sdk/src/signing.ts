import { createHmac, createPrivateKey, createPublicKey, createSecretKey, sign, type KeyObject } from 'node:crypto';

/** What a signature covers. `timestamp` is in Unix seconds, as its header spells it. */
export interface Signed {
  id: string;
  timestamp: string;
  body: Uint8Array;
}

const STANDARD_SECRET =
  /^whsec_((?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}(?:==)?|[A-Za-z0-9+/]{3}=?|[A-Za-z0-9+/]{4}))$/;
export const PUBLIC_KEY_PREFIX = 'whpk_';

/** The HMAC signatures of one secret. Sender and verifier both use it, so they cannot disagree. */
export class HmacSigner {
  private readonly plainKey: KeyObject;
  private readonly standardKey: KeyObject;

  constructor(secret: string) {
    const base64 = STANDARD_SECRET.exec(secret)?.[1];
    this.plainKey = createSecretKey(secret, 'utf8');
    this.standardKey = base64 ? createSecretKey(base64, 'base64') : this.plainKey;
  }

  /** One entry of `webhook-signature`. */
  standard(signed: Signed): string {
    return `v1,${this.standardDigest(signed)}`;
  }

  /** The base64 digest in such an entry. */
  standardDigest({ id, timestamp, body }: Signed): string {
    return createHmac('sha256', this.standardKey).update(`${id}.${timestamp}.`).update(body).digest('base64');
  }

  /** The hex digest of `X-Webhook-Signature`. Without a timestamp it covers the body alone, as `hmac_body` does. */
  digest(body: Uint8Array, timestamp?: string): string {
    const hmac = createHmac('sha256', this.plainKey);
    if (timestamp !== undefined) hmac.update(`${timestamp}.`);
    return hmac.update(body).digest('hex');
  }
}

export const standardContent = ({ id, timestamp, body }: Signed): Uint8Array =>
  Buffer.concat([Buffer.from(`${id}.${timestamp}.`), body]);

/** The asymmetric Standard Webhooks signature. */
export class Ed25519Signer {
  private readonly key: KeyObject;

  constructor(privateKeyPem: string) {
    this.key = createPrivateKey(privateKeyPem);
  }

  get publicKey(): string {
    const { x } = createPublicKey(this.key).export({ format: 'jwk' });
    return PUBLIC_KEY_PREFIX + Buffer.from(x!, 'base64url').toString('base64');
  }

  standard(signed: Signed): string {
    return `v1a,${sign(null, standardContent(signed), this.key).toString('base64')}`;
  }
}
