import type { Caller } from '@hookwright/access';
import { audit } from '@hookwright/audit';
import { conflict, notFound, type DeliveryKey, type Key } from '@hookwright/common';
import { Database, Subscription, type Sql } from '@hookwright/database';
import { Requeuer } from '@hookwright/delivery';
import { WakeUps } from '@hookwright/queue';
import { requireActive } from '@hookwright/subscriptions';
import { Injectable } from '@nestjs/common';
import { DeadLetters, deliveryOf } from './dead-letters.js';
import { DeliveryLog } from './delivery-log.js';
import type { DeliveryView } from './log.view.js';

/** Sends one delivery again, on somebody's request. */
@Injectable()
export class Resends {
  constructor(
    private readonly database: Database,
    private readonly log: DeliveryLog,
    private readonly deadLetters: DeadLetters,
    private readonly requeuer: Requeuer,
    private readonly wakeUps: WakeUps,
  ) {}

  resend(caller: Caller, key: DeliveryKey): Promise<DeliveryView> {
    return this.requeue(caller, key, 'delivery.resent', (sql) => this.requeuer.resend(sql, key));
  }

  async replay(caller: Caller, letter: Key<'dead letter'>): Promise<DeliveryView> {
    const key = deliveryOf(await this.deadLetters.find(caller.scope, letter, this.database));
    return this.requeue(caller, key, 'dead_letter.replayed', async (sql, subscription) => {
      if (!(await this.requeuer.restart(sql, subscription, [key.event_key], ['dead']))) throw notFound('dead letter');
    });
  }

  private async requeue(
    caller: Caller,
    key: DeliveryKey,
    action: string,
    queue: (sql: Sql, subscription: Subscription) => Promise<void>,
  ): Promise<DeliveryView> {
    const queued = await this.database.transaction(async (sql) => {
      const { id, event_id, reason } = await this.log.get(caller.scope, key, sql);
      const subscription = await sql.manager.findOneBy(Subscription, { key: key.subscription_key });
      if (!subscription) throw notFound('delivery');
      requireActive(subscription);
      if (reason === 'version_missing') {
        throw conflict('version_missing', 'The event was not published in the version that this subscription names.');
      }
      await queue(sql, subscription);
      await audit(sql, caller, { action, target: id, tenantKey: subscription.tenant_key, details: { event_id } });
      return this.log.get(caller.scope, key, sql);
    });
    this.wakeUps.lane(key.subscription_key);
    return queued;
  }
}
