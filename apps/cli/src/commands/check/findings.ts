import { isSuccess, type Reply } from '../call-receiver.js';

export const TITLES = {
  valid_event: 'accepts a valid event',
  duplicate: 'accepts a duplicate',
  duplicate_effect: 'gives a duplicate no second effect',
  raw_body: 'verifies the raw body',
  missing_signature: 'refuses a missing signature with 401',
  wrong_signature: 'refuses a wrong signature with 401',
  stale_signature: 'refuses a stale signature with 401',
  unknown_type: 'tolerates an unknown event type',
  challenge: 'echoes the challenge',
  answer_time: 'answers in time',
};

export type Point = keyof typeof TITLES;

export interface Finding {
  result: 'pass' | 'fail' | 'skip';
  detail: string;
  advice?: string;
}

export const judged = (passed: boolean, detail: string, advice: string): Finding =>
  passed ? { result: 'pass', detail } : { result: 'fail', detail, advice };

export const skipped = (detail: string): Finding => ({ result: 'skip', detail });

export function describe(reply: Reply): string {
  if (!reply.status) return reply.error!;
  const excerpt = isSuccess(reply) ? '' : reply.text.replace(/\s+/g, ' ').trim().slice(0, 120);
  return `answered ${reply.status}${excerpt && `: ${excerpt}`}`;
}

export const accepted = (reply: Reply, advice: string): Finding => judged(isSuccess(reply), describe(reply), advice);

export function refused(reply: Reply, adviceIfAccepted: string): Finding {
  const advice = isSuccess(reply)
    ? adviceIfAccepted
    : 'Answer exactly 401, without throwing, so that the delivery log tells a bad secret from a broken receiver.';
  return judged(reply.status === 401, reply.status === 401 ? 'answered 401' : describe(reply), advice);
}

export function adviceOnValidEvent({ status, timedOut, headers }: Reply, credential: string): string {
  if (timedOut) return 'Store the event, answer, and do the work afterwards.';
  if (!status) return 'See that the receiver is running at this URL and, for https, that its certificate is trusted.';
  if (status < 400) return `Redirects are never followed. Use the final URL: ${headers.location ?? 'none was given'}`;
  if (status === 401 || status === 403) {
    return `See that the receiver has ${credential} and the right time, that the signature is checked as docs/receiving.md shows, and that no login or CSRF check guards this route.`;
  }
  if (status === 404 || status === 405) return 'See that this path takes a POST.';
  return "Answer 2xx. Look in the receiver's log; if it needs a certain event, give --type and --data.";
}

export function echoes(reply: Reply, challenge: string): boolean {
  if (!isSuccess(reply)) return false;
  if (reply.text.trim() === challenge || reply.headers['x-webhook-challenge'] === challenge) return true;
  try {
    const value = JSON.parse(reply.text) as { challenge?: unknown } | string;
    return (typeof value === 'string' ? value : value.challenge) === challenge;
  } catch {
    return false;
  }
}
