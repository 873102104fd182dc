import type { Caller } from '@hookwright/access';
import { conflict, idOf, type SubscriptionKey } from '@hookwright/common';
import { Scope, Subscription, type Sql } from '@hookwright/database';
import { Egress } from '@hookwright/egress';
import { Injectable } from '@nestjs/common';
import { secretFrom } from './credentials/secret-rotation.js';
import { applyInput, PLAIN_DEFAULTS, type SubscriptionInput } from './subscription-input.js';
import { SubscriptionStore, type Unsealed } from './subscription-store.js';

/** Each event of a tenant is matched against all its subscriptions while the publisher waits. */
const MOST_PER_TENANT = 5000;

const blank = (transport: Subscription['transport']): Subscription =>
  Object.assign(new Subscription(), PLAIN_DEFAULTS, {
    transport,
    status: 'pending_verification',
    url: null,
    pending_url: null,
    verified: false,
    verify_tries: 0,
    overlap_ends_at: null,
    version: 1,
    epoch: 0,
    updated_at: new Date(),
  } satisfies Partial<Subscription>);

/** Creates and edits subscriptions. */
@Injectable()
export class Subscriptions {
  constructor(
    private readonly store: SubscriptionStore,
    private readonly egress: Egress,
  ) {}

  async create(caller: Caller, input: SubscriptionInput & { tenant_id?: string }): Promise<Unsealed> {
    const tenantId = caller.tenantIdFor(input.tenant_id);
    const subscription: Unsealed = {
      row: blank(input.transport ?? 'push'),
      credentials: { keys: { secret: secretFrom(caller, input.secret) }, access: { headers: {} } },
    };
    applyInput(subscription, input, caller, this.egress);
    await this.store.insert(caller, tenantId, subscription, async ({ row }, sql) => {
      await this.refuseTwin(row, sql);
      if ((await this.store.select(Scope.of(row.tenant_key), sql).getCount()) >= MOST_PER_TENANT) {
        throw conflict('too_many_subscriptions', `A tenant can have at most ${MOST_PER_TENANT} subscriptions.`);
      }
    });
    return subscription;
  }

  update(caller: Caller, key: SubscriptionKey, input: SubscriptionInput): Promise<Unsealed> {
    return this.store.change(caller, key, 'updated', async (subscription, sql) => {
      applyInput(subscription, input, caller, this.egress);
      if (input.url || input.events || input.filter !== undefined) await this.refuseTwin(subscription.row, sql);
    });
  }

  /** A twin would deliver every event twice. Naming it lets an import be run again. */
  private async refuseTwin(
    { key = '0', tenant_key, url, pending_url, events, filter }: Subscription,
    sql: Sql,
  ): Promise<void> {
    const twin = await this.store
      .select(Scope.of(tenant_key), sql)
      .andWhere('subscription.key <> :key and :url in (subscription.url, subscription.pending_url)', {
        key,
        url: pending_url ?? url,
      })
      .andWhere('subscription.events @> :events and subscription.events <@ :events', { events })
      .andWhere('cast(subscription.filter as jsonb) is not distinct from :filter', {
        filter: filter && JSON.stringify(filter),
      })
      .getOne();
    if (!twin) return;
    const existing_id = idOf('subscription', twin.key);
    throw conflict('duplicate_subscription', `${existing_id} already has this URL, these events and this filter.`, {
      existing_id,
    });
  }
}
