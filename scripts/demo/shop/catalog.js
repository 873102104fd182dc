const object = (properties) => ({ type: 'object', required: Object.keys(properties), properties });
const text = (description) => ({ type: 'string', description });
const whole = (description) => ({ type: 'integer', minimum: 0, description });

const order_id = whole('The number on the receipt.');
const amount = whole('In cents.');
const currency = { type: 'string', enum: ['EUR', 'USD'] };
const sku = text('The stock keeping unit.');

export const EVENT_TYPES = {
  'order.created': {
    description: 'A customer checked out. The order is not paid yet.',
    schema: object({
      order_id,
      customer_id: text('The buyer.'),
      items: { type: 'array', minItems: 1, items: object({ sku, quantity: whole('Units.'), amount }) },
      amount,
      currency,
    }),
    example: {
      order_id: 7001,
      customer_id: 'cus_4821',
      items: [{ sku: 'SKU-204', quantity: 2, amount: 4900 }],
      amount: 4900,
      currency: 'EUR',
    },
  },
  'order.paid': {
    description: 'The payment for an order was captured.',
    schema: object({ order_id, amount, currency }),
    example: { order_id: 7001, amount: 4900, currency: 'EUR' },
  },
  'order.paid.v2': {
    description: 'The payment for an order was captured. This version also says how it was paid.',
    schema: object({ order_id, payment: object({ amount, currency, method: text('Such as card or transfer.') }) }),
    example: { order_id: 7001, payment: { amount: 4900, currency: 'EUR', method: 'card' } },
  },
  'order.shipped': {
    description: 'The parcel was handed to the carrier.',
    schema: object({ order_id, tracking_number: text("The carrier's.") }),
    example: { order_id: 7001, tracking_number: 'TRK48210937' },
  },
  'order.refunded': {
    description: 'Money went back to the customer.',
    schema: object({ order_id, amount, currency, reason: text('As the shop gave it.') }),
    example: { order_id: 7001, amount: 4900, currency: 'EUR', reason: 'damaged' },
  },
  'inventory.low': {
    description: 'The stock of a product fell below its threshold.',
    schema: object({ sku, left: whole('Units in stock.') }),
    example: { sku: 'SKU-204', left: 3 },
  },
  'order.completed': { description: 'Replaced by order.paid and order.shipped.', deprecated: true },
};
