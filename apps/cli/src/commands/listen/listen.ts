import { HookwrightError, type Client } from '@hookwright/sdk';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { DEADLINE_SECONDS } from '../call-receiver.js';
import { connect, type ConnectionOptions } from '../connection.js';
import { stopSignal } from '../stop-signal.js';
import { Failure, failureOf } from '../terminal/failure.js';
import { note, print, printJson } from '../terminal/output.js';
import { forward, type ForwardOptions } from './forward.js';

export interface ListenOptions extends ConnectionOptions, ForwardOptions {
  tenant?: string;
  events?: string[];
  secret?: string;
}

/** As many as a push subscription has in flight. */
const AT_ONCE = 16;
const WAIT_SECONDS = 20;
const RETRY_MS = 500;
/** Long enough for a server that is restarting, and short enough for a person who has pressed Ctrl-C. */
const CLEAN_UP_MS = 8000;

/** Repeats a call for as long as the server is away. */
async function persist<Result>(call: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
  for (let away = false; ; away = true) {
    try {
      const result = await call();
      if (away) note('The server is back.');
      return result;
    } catch (error) {
      if (!(error instanceof HookwrightError && error.isTransient)) throw error;
      if (!away) note(`Waiting for the server. ${error.message}`);
      await sleep(RETRY_MS, undefined, { signal });
    }
  }
}

async function receive(client: Client, id: string, options: ForwardOptions, signal: AbortSignal): Promise<void> {
  const common = { path: { id }, signal };
  setMaxListeners(2 * AT_ONCE, signal);
  try {
    for (;;) {
      const body = { max: AT_ONCE, wait_seconds: WAIT_SECONDS };
      const { items } = await persist(() => client.call('pullDeliveries', { ...common, body }), signal);
      const results = await Promise.all(items.map((item) => forward(item, options, signal)));
      if (results.length)
        await persist(() => client.call('acknowledgeDeliveries', { ...common, body: { results } }), signal);
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

async function remove(client: Client, id: string): Promise<void> {
  const signal = AbortSignal.timeout(CLEAN_UP_MS);
  try {
    await persist(() => client.call('deleteSubscription', { path: { id }, signal }), signal);
    note(`Deleted the subscription ${id}.`);
  } catch (error) {
    const { message, code, exitCode } = failureOf(
      signal.aborted ? new HookwrightError('unreachable', 'The server stayed away.') : error,
    );
    if (code === 'not_found') return;
    throw new Failure(`${message} Clean up later with: hookwright subscriptions delete ${id}`, code, exitCode);
  }
}

export async function listen(options: ListenOptions): Promise<void> {
  const client = connect(options);
  // Creating is not cut short by the signal: only its answer says what must be deleted.
  const signal = stopSignal();
  const { id, tenant_id, events, secret, warnings } = await client.call('createSubscription', {
    body: {
      tenant_id: options.tenant,
      events: options.events ?? ['*'],
      secret: options.secret || undefined,
      transport: 'pull',
      description: 'Made by "hookwright listen", which deletes it when it stops.',
      // The receiver's whole deadline, and then time to acknowledge.
      timeout_seconds: 2 * DEADLINE_SECONDS,
    },
  });
  try {
    warnings.forEach((warning) => note(warning));
    if (options.json) printJson({ type: 'listening', subscription_id: id, tenant_id, events, secret });
    else {
      print(`Listening for ${events.join(', ')} of ${tenant_id}, as ${id}. Ctrl-C stops.`);
      print(`Signing secret: ${options.secret ? 'the one that you gave' : secret}`);
    }
    await receive(client, id, options, signal);
  } finally {
    await remove(client, id);
  }
}
