import type { Subscription } from '../../api/types';

export const SCHEMES: Record<Subscription['signature_scheme'], string> = {
  hmac: 'HMAC of timestamp and body',
  hmac_body: 'HMAC of the body alone, as GitHub’s',
  ed25519: 'Ed25519, with a public key',
};
