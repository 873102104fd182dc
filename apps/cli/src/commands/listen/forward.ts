import type { Schemas } from '@hookwright/sdk';
import { callReceiver, isSuccess, type Reply } from '../call-receiver.js';
import { print, printJson, type OutputOptions } from '../terminal/output.js';

type Item = Schemas['PulledView'];

export interface ForwardOptions extends OutputOptions {
  forwardTo?: URL;
}

/** The status to acknowledge. Where the receiver gave none that is valid, it is what a gateway would answer. */
function statusOf({ status, timedOut }: Reply): number {
  if (status && status >= 100 && status < 600) return status;
  return timedOut ? 504 : 502;
}

function show({ delivery_id, headers, body }: Item, reply: Reply | undefined, { json }: OutputOptions): void {
  const { 'x-webhook-id': event_id, 'x-webhook-event': event_type } = headers;
  const attempt = Number(headers['x-webhook-attempt']);
  if (json) {
    const outcome = reply && { status_code: reply.status ?? null, error: reply.error ?? null, duration_ms: reply.ms };
    return printJson({ type: 'delivery', delivery_id, event_id, event_type, attempt, ...outcome, headers, body });
  }
  const event = `${new Date().toTimeString().slice(0, 8)}  ${event_type}  ${event_id}${attempt > 1 ? `  try ${attempt}` : ''}`;
  if (!reply) {
    print(event);
    // In JSON these characters can only be layout.
    return print(`  ${body.replace(/[\t\r\n]+ */g, ' ')}`);
  }
  const excerpt = isSuccess(reply) ? '' : reply.text.replace(/\s+/g, ' ').slice(0, 200);
  print(`${event}  -> ${reply.status ?? `failed: ${reply.error}`} (${reply.ms} ms)  ${excerpt}`.trimEnd());
}

/** Shows an event, having forwarded it if there is a receiver, and gives its acknowledgement. */
export async function forward(
  item: Item,
  options: ForwardOptions,
  signal: AbortSignal,
): Promise<Schemas['AckResultDto']> {
  const { forwardTo } = options;
  const reply =
    forwardTo && (await callReceiver(forwardTo, { headers: item.headers, body: Buffer.from(item.body), signal }));
  signal.throwIfAborted();
  show(item, reply, options);
  return { delivery_id: item.delivery_id, status_code: reply ? statusOf(reply) : 200 };
}
