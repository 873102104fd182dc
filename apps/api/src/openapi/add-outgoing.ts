import { ALERTS } from '@hookwright/audit';
import { envelopeSchema, VERIFICATION_WEBHOOK, webhookOperation } from '@hookwright/catalog';
import type { OpenAPIObject } from '@nestjs/swagger';
import { API } from '../http/route.js';

const text = { type: 'string' };

const ALERT_DATA = {
  type: 'object',
  required: ['tenant_id', 'subscription_id', 'url', 'status', 'status_reason', 'metadata'],
  properties: {
    tenant_id: { ...text, description: 'The tenant whose subscription it is about.' },
    subscription_id: text,
    url: { type: ['string', 'null'] },
    status: text,
    status_reason: text,
    metadata: { type: 'object', additionalProperties: true },
    count: { type: 'integer', description: 'With `deliveries.dead`.' },
  },
};

/** Describes the requests that Hookwright sends: alerts and challenges under `webhooks`, and `callback_url`. */
export function addOutgoing(document: OpenAPIObject): void {
  const alerts = Object.entries(ALERTS).map(([type, summary]) => [
    type,
    webhookOperation(`alert_${type.replace('.', '_')}`, summary, envelopeSchema(type, ALERT_DATA)),
  ]);
  Object.assign(document, { webhooks: { ...(Object.fromEntries(alerts) as object), ...VERIFICATION_WEBHOOK } });
  const callback = webhookOperation(
    'receiveCallback',
    'The event, sent only to this URL',
    envelopeSchema(undefined, {}),
  );
  document.paths[`/${API}/events`]!.post!.callbacks = { result: { '{$request.body#/callback_url}': callback } };
}
