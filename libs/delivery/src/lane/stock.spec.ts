import { Stock } from './stock.js';

afterEach(() => jest.restoreAllMocks());

const at = (ms: number) => jest.spyOn(performance, 'now').mockReturnValue(ms);

function drainedStock() {
  const stock = new Stock();
  stock.order(stock.live);
  const accept = (event_key: string, confirmedAt: number) => stock.accept({ event_key, confirmedAt } as any);
  return { stock, accept };
}

test('only stale work is dropped, though commits that overlap hand it over out of order', () => {
  const { stock, accept } = drainedStock();
  at(500);
  expect([accept('1', 0), accept('2', 400), accept('3', 50)]).toEqual([true, true, true]);
  at(1000);
  stock.dropStale();
  expect(stock.live).toMatchObject({ items: [{ event_key: '2' }], more: true });
  expect([...stock.held]).toEqual(['2']);
});

test('a delivery whose commit outlasted its confirmation is left to a fetch', () => {
  at(1000);
  expect(drainedStock().accept('1', 0)).toBe(false);
});
