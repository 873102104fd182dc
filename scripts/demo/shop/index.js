import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { dayOfOrders, HOUR, lifeOf, LOST_ORDER } from './orders.js';
import { playThePast } from './past.js';
import { drain } from './subscribers.js';

/** A demo that somebody forgot ends by itself. */
const OPEN_HOURS = 8;
const BATCH = 1000;

/** A platform for online shops: a day of history, then live traffic. */
export async function openShop(hookwright) {
  const { api, signInUrl } = hookwright;
  console.log("\nPlaying a day of a shop platform's webhooks…");
  let { happenings, nextId } = dayOfOrders(Date.now());

  async function publishUntil(time, key) {
    const due = happenings.filter(({ at }) => at <= time).sort((a, b) => a.at - b.at);
    happenings = happenings.filter(({ at }) => at > time);
    while (due.length)
      await api('POST', '/events/batch', { events: due.splice(0, BATCH).map(({ event }) => event) }, key);
  }

  const { pull, publisherKey } = await playThePast(hookwright, publishUntil);
  // Its receiver fails one try in three, so the console has a retry to show from the start.
  happenings.push(...lifeOf(nextId++, Date.now(), 'brightwave-audio'));
  await publishUntil(Date.now(), publisherKey);
  const portal = await api('POST', '/portal-sessions', {
    tenant_id: LOST_ORDER.tenant,
    expires_in_seconds: OPEN_HOURS * 3600,
  });
  console.log(`
  Console, as the owner      ${signInUrl}
  Portal of ${LOST_ORDER.tenant}   ${portal.url}

  ${LOST_ORDER.tenant} writes: "We never got the event for order ${LOST_ORDER.id}, about three hours ago."
  Search for ${LOST_ORDER.id}, read why, and send it again.

  Orders keep coming for ${OPEN_HOURS} hours. Ctrl-C stops the demo and deletes its data.`);

  for (const closing = Date.now() + OPEN_HOURS * HOUR; Date.now() < closing; await sleep(2000)) {
    if (!randomInt(10)) happenings.push(...lifeOf(nextId++, Date.now()));
    await publishUntil(Date.now(), publisherKey);
    await drain(api, pull);
  }
}
