import { createHmac } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import type { Received } from './receiver.js';

export const MASK = '********';

/** For `toMatchObject`: a 422 that names this field alone. */
export const refusalOf = (field: string, message: string | RegExp = /./) => ({
  status: 422,
  body: { code: 'invalid', errors: [{ field, message: expect.stringMatching(message) }] },
});

export const hexSignature = (secret: string, text: string) =>
  `sha256=${createHmac('sha256', secret).update(text).digest('hex')}`;

/** What `X-Webhook-Signature` must be under this secret. */
export const timedSignature = (secret: string, { headers, body }: Received) =>
  hexSignature(secret, `${headers['x-webhook-timestamp']}.${body}`);

/** Whether the stock Standard Webhooks library accepts the request. */
export function verifies(secret: string, { body, headers }: Received) {
  const webhook = secret.startsWith('whsec_')
    ? new Webhook(secret)
    : new Webhook(Buffer.from(secret), { format: 'raw' });
  try {
    webhook.verify(body, headers);
    return true;
  } catch {
    return false;
  }
}

/** The one wait on the clock: a change is promised for what starts more than a second after its answer. */
export const aSecondLater = () => new Promise((resolve) => setTimeout(resolve, 1050));
