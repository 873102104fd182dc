import type { Api } from './api.js';
import { newTenant } from './hookwright.js';
import { type Behaviour, startReceiver } from './receiver.js';

/** A new tenant with a receiver of its own, and a subscription that `fields` may alter. */
export async function subscribed(api: Api, fields: object = {}, onChallenge?: Behaviour) {
  const tenant = newTenant();
  const receiver = await startReceiver();
  if (onChallenge) receiver.onChallenge = onChallenge;
  const created = await api.subscribe(tenant, receiver.url, { skip_verification: !onChallenge, ...fields });
  return {
    tenant,
    receiver,
    created,
    path: `/webhook-subscriptions/${created.id}`,
    /** Publishes an event, and gives the request that carried it. */
    deliver: async (to = receiver) => to.untilEvent(await api.publish(tenant)),
  };
}
