import { OPERATOR_TENANT } from '@hookwright/audit';
import { SchemaGate, type Payload } from '@hookwright/catalog';
import { Batcher, fieldProblem, overloaded } from '@hookwright/common';
import { Database } from '@hookwright/database';
import { Injectable } from '@nestjs/common';
import { createHash } from 'node:crypto';
import { Announcer } from './announcer.js';
import { EventWriter } from './event-writer.js';
import type { ReceiptView } from './events.view.js';
import type { NewEvent } from './read-events.js';
import { Router, type Plan } from './router.js';
import { bytesOfShape, valueOfShape, typeOfVersion, versionsOf } from './shapes.js';
import { FIND_EARLIER, type EarlierRow } from './sql/find-earlier.js';

/** A round is lost only to a concurrent publish of the same id, which the next round then finds. */
const MOST_ROUNDS = 10;

const digestOf = ({ data, versions }: NewEvent): string =>
  createHash('sha256')
    .update(data)
    .update(versions ?? '')
    .digest('hex');

function requireSame(event: NewEvent, earlier: Pick<EarlierRow, 'event_type' | 'digest'>): void {
  if (earlier.event_type === event.event_type && earlier.digest === digestOf(event)) return;
  const message = `(or the Idempotency-Key) was already used for an event with another type or other data: ${event.event_id}`;
  throw fieldProblem(409, 'event_conflict', `${event.where}event_id`, message);
}

/** For each event that repeats an earlier one of the same request, that earlier one. */
function repeatsWithin(events: NewEvent[]): Map<NewEvent, NewEvent> {
  const firsts = new Map<string, NewEvent>();
  const repeats = new Map<NewEvent, NewEvent>();
  for (const event of events) {
    if (!event.mayRepeat) continue;
    const identity = `${event.event_id} ${event.tenant_id}`;
    const first = firsts.get(identity);
    if (first) {
      requireSame(event, { event_type: first.event_type, digest: digestOf(first) });
      repeats.set(event, first);
    } else firsts.set(identity, event);
  }
  return repeats;
}

/** Each shape is held to the schema of its own type. Alerts are held to none, so that no schema can silence them. */
function payloadsOf(event: NewEvent): Payload[] {
  if (event.tenant_id === OPERATOR_TENANT) return [];
  return [undefined, ...(versionsOf(event) ?? [])].map((version) => ({
    type: typeOfVersion(event.event_type, version),
    field: event.where + (version ? `versions.v${version}` : 'data'),
    parse: () => valueOfShape(event, version),
    bytes: bytesOfShape(event, version),
  }));
}

/** Accepts events: all of a request or none, each at most once, and answered only after the commit. */
@Injectable()
export class Publisher {
  private readonly lookUps = new Batcher({ capacity: 1000, run: (plans: Plan[]) => this.findEarlier(plans) });

  constructor(
    private readonly database: Database,
    private readonly schemas: SchemaGate,
    private readonly router: Router,
    private readonly writer: EventWriter,
    private readonly announcer: Announcer,
  ) {}

  async publish(events: NewEvent[]): Promise<ReceiptView[]> {
    if (!this.schemas.isIdle) await this.schemas.check(events.flatMap(payloadsOf));
    const repeats = repeatsWithin(events);
    const receipts = new Map<NewEvent, ReceiptView>();
    let open = events.filter((event) => !repeats.has(event));
    for (let round = 0; open.length; round++) {
      if (round === MOST_ROUNDS) throw overloaded();
      const startedAt = performance.now();
      const plans = await this.router.plan(open, round ? 'database' : 'cache');
      await this.announcer.localWorker?.holdPublish(plans.reduce((sum, plan) => sum + plan.deliveries.length, 0));
      const keys = await this.writer.write(plans);
      keys?.forEach((key, index) => {
        const { event, deliveries } = plans[index]!;
        this.announcer.announce(plans[index]!, key, startedAt);
        receipts.set(event, { event_id: event.event_id, duplicate: false, deliveries: deliveries.length });
      });
      if (!keys) await this.settleDuplicates(plans, receipts);
      open = open.filter((event) => !receipts.has(event));
    }
    return events.map((event) => receipts.get(event) ?? { ...receipts.get(repeats.get(event)!)!, duplicate: true });
  }

  private async settleDuplicates(plans: Plan[], receipts: Map<NewEvent, ReceiptView>): Promise<void> {
    const suspects = plans.filter(({ event }) => event.mayRepeat);
    const earlierRows = await Promise.all(suspects.map((plan) => this.lookUps.add(plan)));
    suspects.forEach(({ event }, index) => {
      const earlier = earlierRows[index];
      if (!earlier) return;
      requireSame(event, earlier);
      receipts.set(event, { event_id: event.event_id, duplicate: true, deliveries: earlier.deliveries });
    });
  }

  private async findEarlier(plans: Plan[]): Promise<(EarlierRow | undefined)[]> {
    const question = [plans.map(({ tenant_key }) => tenant_key), plans.map(({ event }) => event.event_id)];
    const byPlace: EarlierRow[] = [];
    for (const row of await this.database.run<EarlierRow>(FIND_EARLIER, question)) byPlace[row.place - 1] = row;
    return byPlace;
  }
}
