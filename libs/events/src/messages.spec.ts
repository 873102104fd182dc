import { messageOf } from './messages.js';

const event = {
  event_id: 'e',
  event_type: 'a',
  occurred_at: 'now',
  tenant_id: 't',
  data: Buffer.from('1'),
  versions: Buffer.from(`{"v2":2,"v3":"${'x'.repeat(100_000)}"}`),
};

test.each([
  [null, false, '{"event_id":"e","event_type":"a","occurred_at":"now","tenant_id":"t","data":1}'],
  [2, false, '{"event_id":"e","event_type":"a.v2","occurred_at":"now","tenant_id":"t","data":2}'],
  [null, true, '1'],
  [2, true, '2'],
])('a body (version %s, bare %s) keeps no more memory alive than the cache counts for it', (version, bare, text) => {
  const { body } = messageOf(event, { version, bare });
  expect([body.toString(), body.buffer.byteLength]).toEqual([text, text.length]);
});
