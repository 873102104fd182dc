import { conflict, eventIdRule, notFound, timeOfKey } from '@hookwright/common';
import { Database, Delivery, entityPage, EventRow, whereEqual, type PageQuery, type Scope } from '@hookwright/database';
import { Injectable } from '@nestjs/common';
import { describeDeliveries } from './describe-deliveries.js';
import type { EventPage, EventView, EventWithDeliveriesView } from './log.view.js';

const show = (event: EventRow): EventView => ({
  event_id: event.event_id,
  event_type: event.event_type,
  tenant_id: event.tenant.id,
  occurred_at: event.occurred_at,
  ordering_key: event.ordering_key,
  callback_url: event.callback_url,
  test: event.test,
  created_at: timeOfKey(event.key),
});

@Injectable()
export class EventLog {
  constructor(private readonly database: Database) {}

  list(scope: Scope, query: PageQuery & { event_type?: string; event_id?: string }): Promise<EventPage> {
    const filters = { 'event.event_type': query.event_type, 'event.event_id': query.event_id };
    return entityPage(whereEqual(scope.select(this.database, EventRow, 'event'), filters), query, show);
  }

  /** With its payload. */
  async find(scope: Scope, event_id: string): Promise<EventRow> {
    const events = scope.select(this.database, EventRow, 'event').addSelect(['event.data', 'event.versions']);
    const [event, other] = eventIdRule(event_id) ? [] : await events.where({ event_id }).limit(2).getMany();
    if (!event) throw notFound('event');
    if (other) {
      const errors = [{ field: 'tenant_id', message: 'is needed to tell which event is meant' }];
      throw conflict('ambiguous_event_id', 'Several tenants have an event with this id. Add ?tenant_id= to choose.', {
        errors,
      });
    }
    return event;
  }

  /** The event as JSON. The payload is spliced in as bytes, since parsing it would change it. */
  async json(scope: Scope, eventId: string): Promise<Buffer> {
    const event = await this.find(scope, eventId);
    const keys = await this.database.manager.find(Delivery, {
      where: { event_key: event.key },
      order: { subscription_key: 'ASC' },
    });
    const view: EventWithDeliveriesView = { ...show(event), deliveries: await describeDeliveries(this.database, keys) };
    const parts = [
      JSON.stringify(view).slice(0, -1),
      ',"versions":',
      event.versions ?? 'null',
      ',"data":',
      event.data,
      '}',
    ];
    return Buffer.concat(parts.map((part) => (typeof part === 'string' ? Buffer.from(part) : part)));
  }
}
