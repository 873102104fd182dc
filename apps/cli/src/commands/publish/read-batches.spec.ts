import fc from 'fast-check';
import { Readable } from 'node:stream';
import { completer } from './complete-events.js';
import { readBatches } from './read-batches.js';
import { EventSplitter, type BadEvent } from './split-events.js';

async function read(input: string | Buffer, shared = {}, seed = 'file') {
  const events: any[] = [];
  try {
    for await (const batch of readBatches(Readable.from([Buffer.from(input)]), completer(shared, seed)))
      events.push(...batch.map(({ bytes }) => JSON.parse(bytes.toString())));
    return { events };
  } catch (error) {
    return { events, fault: `${(error as BadEvent).place.line}: ${(error as Error).message}` };
  }
}

const LAYOUTS: ((texts: string[]) => string)[] = [
  (texts) => texts.join('\n'),
  (texts) => `\ufeff${texts.join('\r\n\r\n')}\r\n`,
  (texts) => texts.map((text) => `\ufeff${text},\n`).join(''),
  (texts) => texts.join(''),
  (texts) => `[${texts.join(',')}]`,
  (texts) => `{\n  "events": [\n${texts.join(',\n')}\n  ]\n}\n`,
];

test('finds the exact bytes of each event in any layout, wherever the chunks end', () => {
  const text = fc
    .tuple(fc.jsonValue({ stringUnit: fc.constantFrom(...'{}[]"\\\né😀a') }), fc.constantFrom(0, 2))
    .map(([data, indent]) => JSON.stringify({ data }, null, indent));
  fc.assert(
    fc.property(
      fc.array(text, { minLength: 1 }),
      fc.constantFrom(...LAYOUTS),
      fc.integer({ min: 1, max: 40 }),
      (texts, layout, size) => {
        const bytes = Buffer.from(layout(texts));
        const splitter = new EventSplitter();
        const pieces = [];
        for (let at = 0; at < bytes.length; at += size) pieces.push(...splitter.take(bytes.subarray(at, at + size)));
        expect([...pieces, ...splitter.end()].map(({ bytes }) => bytes.toString())).toEqual(texts);
      },
    ),
  );
});

test.each([
  ['{"data":2', '3: the event lacks its closing brace'],
  ['{"data":"two}', '3: a string lacks its closing quote'],
  ['{"data":2,}', '3: it is not valid JSON'],
  ['{"data":{}},"tenant_id":"b"}', `3: "\\"" follows the event's closing brace`],
  ['42', '3: an event must be a JSON object'],
  ['[1]', '3: an event must be a JSON object'],
  ['{"data":"Zo\xeb"}', '3: it is not UTF-8'],
  [`{"data":"${'x'.repeat(3 << 20)}`, '3: a string lacks its closing quote'],
])('stops at a bad line and names it: case %#', async (bad, fault) => {
  const outcome = await read(Buffer.from(`{"data":1}\n\n${bad}\n{"data":3}\n`, 'latin1'));
  expect(outcome).toEqual({ events: [expect.objectContaining({ data: 1 })], fault: expect.stringContaining(fault) });
});

test('does not hold an event that never ends', () => {
  expect(() => [...new EventSplitter().take(Buffer.from(`{"data":"${'x'.repeat(1 << 20)}`))]).toThrow('1 MiB');
});

test('notices a list that was cut short, and names UTF-16', async () => {
  expect((await read('[{"data":1},\n')).fault).toContain('before its list of events is closed');
  expect((await read(Buffer.from('\ufeff{"data":1}', 'utf16le'))).fault).toContain('1: it is not UTF-8');
});

test('takes an empty list, but not an empty file', async () => {
  expect(await read('[]')).toEqual({ events: [] });
  expect((await read('\n')).fault).toBe('1: the input is empty');
});

test('derives ids that differ for equal events and other files, and stay when a later line is mended', async () => {
  const idsOf = async (input: string, seed?: string) => (await read(input, {}, seed)).events.map((e) => e.event_id);
  const ids = await idsOf('{"data":1}\n{"data":1}\n{"data":2}');
  expect(new Set(ids).size).toBe(3);
  expect(await idsOf('{"data":1}\r\n{"data":1}\r\n{"event_id":"own"}')).toEqual([ids[0], ids[1], 'own']);
  expect(await idsOf('{"data":1}', 'another file')).not.toEqual([ids[0]]);
  expect((await idsOf('{"data":0}\n{"data":1}'))[1]).not.toBe(ids[1]);
});

test('fills in shared fields, and refuses an event that contradicts one', async () => {
  const input = '{}\n{"tenant_id":null}\n{"tenant_id":7}\n{"tenant_id":"8"}';
  const { events, fault } = await read(input, { tenant_id: '7' });
  expect(events.map(({ tenant_id }) => tenant_id)).toEqual(['7', '7', 7]);
  expect(fault).toBe('4: tenant_id is "8", but the command line says "7"');
});
