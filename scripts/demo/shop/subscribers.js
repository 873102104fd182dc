import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { startReceiver } from '../stage.js';
import { HOUR, LOST_ORDER } from './orders.js';
import { QUICK_RETRIES } from './time-machine.js';

const OK = [200, 'ok'];

/**
 * The shops' endpoints. `trouble` gives a receiver's answer when that is not OK. It is told how many hours ago the
 * event occurred, or 0 once the past has been played, so that the troubles of the past are mended when someone replays.
 */
const subscribersWith = (certificates) => ({
  warehouse: { tenant_id: 'alder-books', description: 'Warehouse', events: ['order.*'], ordered: true },
  largeOrders: {
    tenant_id: 'alder-books',
    description: 'Large orders',
    events: ['order.paid'],
    filter: { 'data.amount': { $gte: 20_000 } },
  },
  accounting: {
    tenant_id: 'alder-books',
    description: 'Accounting',
    events: ['order.paid.v2', 'order.refunded'],
    signature_scheme: 'ed25519',
    trouble: ({ hoursAgo }) => hoursAgo > 14 && hoursAgo < 15.5 && [401, 'The signature does not match.'],
  },
  flaky: {
    tenant_id: 'brightwave-audio',
    description: 'Storefront sync',
    events: ['*'],
    trouble: ({ hoursAgo, attempt, count }) =>
      attempt === 1 && (hoursAgo ? randomInt(8) === 0 : count % 3 === 0) && [500, 'Deadlock detected. Try again.'],
  },
  paused: { tenant_id: 'brightwave-audio', description: 'Loyalty points', events: ['order.paid'] },
  erp: {
    tenant_id: LOST_ORDER.tenant,
    description: 'ERP',
    events: ['order.*'],
    headers: { 'X-Api-Key': 'key-of-the-demo-erp' },
    trouble: ({ hoursAgo }) =>
      Math.abs(hoursAgo - LOST_ORDER.hoursAgo) < 0.4 && [500, 'Could not save the order: the database is read-only.'],
  },
  restocking: { tenant_id: LOST_ORDER.tenant, description: 'Restocking', events: ['inventory.low'] },
  down: { tenant_id: 'driftwood-surf', description: 'Fulfilment', events: ['order.*'], retry_schedule: null },
  gone: { tenant_id: 'driftwood-surf', description: 'Old newsletter tool', events: ['order.created'] },
  pull: { tenant_id: 'evergreen-garden', description: 'Back office', events: ['*'], transport: 'pull' },
  slow: {
    tenant_id: 'evergreen-garden',
    description: 'Delivery notes',
    events: ['order.shipped'],
    timeout_seconds: 1,
    trouble: ({ hoursAgo, orderId, memory }) =>
      hoursAgo > 18 && orderId === (memory.stuck ??= orderId) && sleep(1500, OK),
  },
  analytics: { tenant_id: 'fjord-outdoor', description: 'Analytics', events: ['*'] },
  ...(certificates && {
    expiring: {
      tenant_id: 'fjord-outdoor',
      description: 'Order desk',
      events: ['order.*'],
      retry_schedule: null,
      tls: { ca: certificates.ca },
    },
  }),
  alerts: { tenant_id: '_operator', description: 'On-call alerts', events: ['*'] },
});

/** Starts a receiver for each and subscribes it. Setting `trouble` on one of the results changes its answers. */
export async function subscribeAll(api, certificates, isPast) {
  const subscribers = {};
  for (const [name, { trouble, ...fields }] of Object.entries(subscribersWith(certificates))) {
    const subscriber = (subscribers[name] = { trouble });
    const [memory, latency] = [{}, randomInt(10, 50)];
    let count = 0;
    async function answer({ headers, body }) {
      const { occurred_at, data } = JSON.parse(body);
      const hoursAgo = isPast() ? (Date.now() - Date.parse(occurred_at)) / HOUR : 0;
      const attempt = Number(headers['x-webhook-attempt']);
      await sleep(latency / (1.1 - Math.random()) ** 0.7);
      const seen = { hoursAgo, attempt, orderId: data?.order_id, memory, count: hoursAgo ? 0 : count++ };
      return (await subscriber.trouble?.(seen)) || OK;
    }
    const receiver = fields.transport ? undefined : await startReceiver(answer, fields.tls && certificates.valid);
    const { id } = await api('POST', '/webhook-subscriptions', {
      url: receiver && `${receiver.url}/${fields.tenant_id}/${fields.description.toLowerCase().replaceAll(' ', '-')}`,
      retry_schedule: QUICK_RETRIES,
      max_concurrency: 64,
      ...fields,
    });
    Object.assign(subscriber, { server: receiver?.server, path: `/webhook-subscriptions/${id}` });
  }
  return subscribers;
}

/** Takes and acknowledges all that waits for a pull subscription. */
export async function drain(api, { path }) {
  for (let items; ({ items } = await api('POST', `${path}/pull`, {})), items.length;) {
    await api('POST', `${path}/ack`, { results: items.map(({ delivery_id }) => ({ delivery_id, status_code: 200 })) });
  }
}
