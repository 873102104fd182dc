import type { CancelReason, DeadReason, SkipReason } from '@hookwright/database';
import type { DeliveryView, WaitingFor } from './log.view.js';

const WAITING: Record<WaitingFor, string> = {
  first_try: 'It is queued, and will be sent shortly.',
  retry: 'It will be tried again.',
  verification: 'It waits until the URL is verified.',
  resume: 'It waits until the paused subscription is resumed.',
  receiver: 'It is held because the receiver is down, and goes out when a probe gets an answer.',
  earlier_event: 'It waits for an earlier event with the same ordering key.',
  pull: 'It waits for the subscriber to pull and acknowledge it.',
};

const ENDED: Record<DeadReason | SkipReason | CancelReason, string> = {
  exhausted: 'It is a dead letter, because its retries ran out. Replay it once the receiver is mended.',
  subscription_inactive:
    'It is a dead letter, because the subscription was disabled or failed verification. Replay it once that is active.',
  expired: 'It is a dead letter, because it waited for longer than events are kept. It can still be replayed.',
  subscription_failed:
    'It was skipped, because the URL had failed verification. Resend it once the subscription is active.',
  subscription_disabled: 'It was skipped, because the subscription was disabled. Resend it once that is enabled.',
  version_missing: 'It was skipped, because the event was not published in the version that the subscription names.',
  subscription_deleted: 'It was cancelled, because the subscription was deleted.',
  discarded: 'It was a dead letter, and was discarded.',
  test_failed: 'It was a test, and tests are not retried.',
};

/** A delivery's fate in plain words: the last failure, then what follows. */
export function explain({ status, reason, waiting_for, last_error }: Omit<DeliveryView, 'summary'>): string {
  if (status === 'succeeded')
    return last_error ? `It was delivered. A later resend failed: ${last_error.message}` : 'It was delivered.';
  const fate = reason ? ENDED[reason] : WAITING[waiting_for ?? 'first_try'];
  return last_error ? `${last_error.message} ${fate}` : fate;
}
