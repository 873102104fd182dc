import type { Caller } from '@hookwright/access';
import { DAY, invalid, printable, SECOND, type Rule, type SubscriptionKey } from '@hookwright/common';
import { Injectable } from '@nestjs/common';
import { publicKeyOf } from '../sending/signatures.js';
import { endOverlap, SubscriptionStore, type Unsealed } from '../subscription-store.js';
import type { RotationView } from '../subscriptions.view.js';
import { generateSecret, keysFor, MASK } from './credentials.js';

const SHORTEST_SECRET = 16;

export const secretRule: Rule = (value) =>
  printable(256)(value) ??
  (value === (value as string).trim() ? undefined : 'starts or ends with a space, which the receiver may not have');

/** The given secret, or a generated one. */
export function secretFrom(caller: Caller, given: string | undefined): string {
  if (given === MASK) throw invalid('secret', 'is a mask, not a secret');
  if (given !== undefined && given.length < SHORTEST_SECRET && caller.role !== 'admin') {
    throw invalid('secret', `must have at least ${SHORTEST_SECRET} characters`);
  }
  return given ?? generateSecret();
}

const NOTES = {
  overlap:
    'Both secrets sign until overlap_ends_at. X-Webhook-Signature keeps the old one until then, so a receiver that ' +
    'checks only that header against one secret must call rotate-secret/complete when it installs the new secret.',
  immediate: 'Only the new secret signs from now on. Install it at once.',
};

@Injectable()
export class SecretRotation {
  constructor(private readonly store: SubscriptionStore) {}

  async rotate(
    caller: Caller,
    key: SubscriptionKey,
    input: { secret?: string; overlap_seconds?: number },
  ): Promise<RotationView> {
    const secret = secretFrom(caller, input.secret);
    const rotated = await this.store.change(caller, key, 'secret_rotated', (subscription) => {
      const { row, credentials } = subscription;
      // During an overlap the receiver may still have only the oldest secret, so that is the one to keep.
      credentials.previousKeys ??= credentials.keys;
      credentials.keys = keysFor(row.signature_scheme, { secret });
      if (input.overlap_seconds === 0) endOverlap(subscription);
      else if (input.overlap_seconds) row.overlap_ends_at = new Date(Date.now() + input.overlap_seconds * SECOND);
      else row.overlap_ends_at ??= new Date(Date.now() + DAY);
    });
    const { overlap_ends_at } = rotated.row;
    return {
      secret,
      public_key: publicKeyOf(rotated),
      overlap_ends_at,
      note: overlap_ends_at ? NOTES.overlap : NOTES.immediate,
    };
  }

  complete(caller: Caller, key: SubscriptionKey): Promise<Unsealed> {
    return this.store.change(caller, key, 'rotation_completed', endOverlap);
  }
}
