import { createHmac } from 'node:crypto';
import { startReceiver, until } from './stage.js';

const chapter = (title) => console.log(`\n${title}`);
const say = (who, text) => console.log(`  ${who.padEnd(10)} ${text}`);

/** A verification, a delivery, a retry, a dead letter and its replay. */
export async function tellStory({ api }) {
  let secret;
  let statuses = [];
  const receiver = await startReceiver(({ headers, body }) => {
    const digest = createHmac('sha256', secret).update(`${headers['x-webhook-timestamp']}.${body}`).digest('hex');
    const signature = headers['x-webhook-signature'] === `sha256=${digest}` ? 'valid' : 'INVALID';
    const status = statuses.shift() ?? 200;
    say(
      'receiver',
      `got ${headers['x-webhook-id']}, try ${headers['x-webhook-attempt']}, signature ${signature}; answers ${status}`,
    );
    return [status];
  });

  async function untilEnded(eventId) {
    const { status, attempt_count, summary } = await until(`${eventId} to end`, async () => {
      const [delivery] = (await api('GET', `/events/${eventId}`)).deliveries;
      return delivery.status !== 'pending' && delivery;
    });
    say('log', `${status} after ${attempt_count} ${attempt_count === 1 ? 'try' : 'tries'}: ${summary}`);
  }

  async function publish(order) {
    const event = { tenant_id: 'acme', event_id: `order-${order}-paid`, event_type: 'order.paid', data: { order } };
    say('publisher', `POST /events ${JSON.stringify(event)}`);
    await untilEnded((await api('POST', '/events', event)).event_id);
  }

  chapter('1. A customer subscribes, and their URL is verified');
  const url = `${receiver.url}/webhooks`;
  const created = await api('POST', '/webhook-subscriptions', {
    tenant_id: 'acme',
    url,
    events: ['order.*'],
    retry_schedule: [1, 2],
  });
  ({ secret } = created);
  say('customer', `subscribes ${url} to order.*, and it is ${created.status}`);
  const { status, status_reason } = await until('the verification', async () => {
    const subscription = await api('GET', `/webhook-subscriptions/${created.id}`);
    return subscription.status !== 'pending_verification' && subscription;
  });
  say('log', `${status}: ${status_reason}`);

  chapter('2. An event is delivered');
  await publish(101);

  chapter('3. The receiver stumbles, and the event is retried');
  statuses = [500];
  await publish(102);

  chapter('4. The receiver stays broken, and the event becomes a dead letter');
  statuses = [500, 500, 500];
  await publish(103);

  chapter('5. The receiver is mended, and support replays the dead letter');
  const [letter] = (await api('GET', '/dead-letters')).items;
  say('support', `POST /dead-letters/${letter.id}/replay`);
  await api('POST', `/dead-letters/${letter.id}/replay`);
  await untilEnded(letter.event_id);
  say('log', `dead letters left: ${(await api('GET', '/dead-letters')).items.length}`);
}
