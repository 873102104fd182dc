import { randomInt } from 'node:crypto';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

export const TENANTS = [
  'alder-books',
  'brightwave-audio',
  'copperleaf-tea',
  'driftwood-surf',
  'evergreen-garden',
  'fjord-outdoor',
];

/** The order that a customer will ask about. */
export const LOST_ORDER = { id: 10532, tenant: 'copperleaf-tea', hoursAgo: 3 };

const SHARES = [0, 1, 2, 3, 0, 4, 5, 2, 0, 1, 3, 5, 2, 4];
const tenantOf = (id) => (id === LOST_ORDER.id ? LOST_ORDER.tenant : TENANTS[SHARES[id % SHARES.length]]);

/** Busiest at three in the afternoon, and quiet at night. */
const ordersPerHour = (time) => 45 * (1 + 0.6 * Math.cos(((new Date(time).getHours() - 15) / 12) * Math.PI));

/** All that will ever happen to an order placed at `time`, each as `{ at, event }`. */
export function lifeOf(order_id, time, tenant_id = tenantOf(order_id)) {
  const items = Array.from({ length: randomInt(1, 4) }, () => {
    const quantity = randomInt(1, 4);
    return { sku: `SKU-${randomInt(100, 400)}`, quantity, amount: quantity * (randomInt(5, 60) * 100 - 10) };
  });
  const money = { amount: items.reduce((sum, { amount }) => sum + amount, 0), currency: 'EUR' };
  const after = (ms, event_type, data, more) => {
    const at = Math.round(time + ms);
    const event_id = `${event_type.replace('.', '-')}-${order_id}`;
    const occurred_at = new Date(at).toISOString();
    return {
      at,
      event: { tenant_id, event_id, event_type, occurred_at, ordering_key: `order-${order_id}`, data, ...more },
    };
  };
  const v2 = { order_id, payment: { ...money, method: order_id % 5 ? 'card' : 'transfer' } };
  const placed = [
    after(0, 'order.created', { order_id, customer_id: `cus_${randomInt(1000, 9999)}`, items, ...money }),
    after(randomInt(2000, 20_000), 'order.paid', { order_id, ...money }, { versions: { v2 } }),
  ];
  if (order_id === LOST_ORDER.id) return placed;
  return [
    ...placed,
    order_id % 23
      ? after(randomInt(20, 120) * MINUTE, 'order.shipped', { order_id, tracking_number: `TRK${randomInt(1e7, 1e8)}` })
      : after(randomInt(10, 60) * MINUTE, 'order.refunded', { order_id, ...money, reason: 'changed their mind' }),
    ...(order_id % 11 ? [] : [after(MINUTE, 'inventory.low', { sku: items[0].sku, left: randomInt(6) })]),
  ];
}

/** The orders of the day before `now`, numbered so that the lost one comes at its hour. */
export function dayOfOrders(now) {
  const times = [];
  for (let time = now - 25 * HOUR; time < now; time += ((0.5 + Math.random()) * HOUR) / ordersPerHour(time))
    times.push(time);
  const firstId = LOST_ORDER.id - times.findIndex((time) => time >= now - LOST_ORDER.hoursAgo * HOUR);
  return { happenings: times.flatMap((time, n) => lifeOf(firstId + n, time)), nextId: firstId + times.length };
}
