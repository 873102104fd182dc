import type { Subscription } from '@hookwright/database';
import { Ed25519Signer, HmacSigner, type Signed } from '@hookwright/sdk';
import type { Unsealed } from '../subscription-store.js';
import { usualSignatures, type HeaderList } from './headers.js';

export interface Signatures {
  headers: HeaderList;
  /** The digests in hex and in base64, if the headers are just the usual two. */
  plain_digest?: string;
  standard_digest?: string;
}

/** Signs one try, made at `now`. */
export type Sign = (signed: Signed, now: number) => Signatures;

/** The signers in force at a time, the older first. */
function duringOverlap<Signer>(
  row: Subscription,
  current: Signer,
  previous?: Signer,
): (now: number) => [Signer, Signer?] {
  const overlapEnd = row.overlap_ends_at?.getTime() ?? 0;
  return (now) => (previous && now < overlapEnd ? [previous, current] : [current]);
}

function signWithEd25519({ row, credentials: { keys, previousKeys } }: Unsealed): Sign {
  const previous = previousKeys?.privateKey ? new Ed25519Signer(previousKeys.privateKey) : undefined;
  const signersAt = duringOverlap(row, new Ed25519Signer(keys.privateKey!), previous);
  return (signed, now) => {
    const signatures = signersAt(now).map((signer) => signer!.standard(signed));
    return { headers: ['webhook-signature', signatures.join(' ')] };
  };
}

function signWithHmac({ row, credentials: { keys, previousKeys } }: Unsealed): Sign {
  const signersAt = duringOverlap(
    row,
    new HmacSigner(keys.secret),
    previousKeys && new HmacSigner(previousKeys.secret),
  );
  const bodyOnly = row.signature_scheme === 'hmac_body';
  const alias = row.signature_header;
  const aliasIsHubHeader = alias?.name.toLowerCase() === 'x-hub-signature-256';
  return (signed, now) => {
    const [signer, next] = signersAt(now);
    const timestamp = bodyOnly ? undefined : signed.timestamp;
    const digest = signer.digest(signed.body, timestamp);
    const standard = signer.standardDigest(signed);
    if (!next && !bodyOnly && !alias)
      return { headers: usualSignatures(digest, standard), plain_digest: digest, standard_digest: standard };
    const headers = usualSignatures(digest, next ? `${standard} ${next.standard(signed)}` : standard);
    if (next) headers.push('X-Webhook-Signature-Next', `sha256=${next.digest(signed.body, timestamp)}`);
    if (bodyOnly && !aliasIsHubHeader) headers.push('X-Hub-Signature-256', `sha256=${digest}`);
    if (alias)
      headers.push(alias.name, (alias.prefix ?? '') + Buffer.from(digest, 'hex').toString(alias.encoding ?? 'hex'));
    return { headers };
  };
}

export const signerOf = (subscription: Unsealed): Sign =>
  subscription.row.signature_scheme === 'ed25519' ? signWithEd25519(subscription) : signWithHmac(subscription);

export const publicKeyOf = ({ row, credentials }: Unsealed): string | null =>
  row.signature_scheme === 'ed25519' ? new Ed25519Signer(credentials.keys.privateKey!).publicKey : null;
