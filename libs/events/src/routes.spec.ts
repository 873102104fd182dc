import { planDelivery, routeOf } from './routes.js';

const eventOf = (data: unknown): any => ({
  event_type: 'a',
  data: Buffer.from(JSON.stringify(data)),
});
const row: any = { key: '1', status: 'active', events: ['*'] };

test('a filter still judges a large payload', () => {
  const route = routeOf({ ...row, filter: { 'data.n': 1 } });
  const planned = [1, 2].map((n) => planDelivery(route, eventOf({ n, text: 'x'.repeat(1e6) })));
  expect(planned).toMatchObject([{ subscription_key: '1' }, undefined]);
});

test('a filter that takes too long over a large payload is stopped, and the event is sent', () => {
  const filter = () => {
    for (;;);
  };
  expect(planDelivery({ ...routeOf(row), filter }, eventOf('x'.repeat(1e6)))).toMatchObject({ subscription_key: '1' });
});
