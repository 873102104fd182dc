import { Batcher, type EventKey } from '@hookwright/common';
import { Database, type Delivery } from '@hookwright/database';
import type { Message } from '@hookwright/subscriptions';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { envelopeOf, shapesOf, typeOfVersion, type EnvelopeFields } from './envelope.js';
import type { NewEvent } from './read-events.js';
import { LOAD_EVENTS } from './sql/load-events.js';

/** Which of an event's bodies a delivery carries. It is fixed when the delivery is made. */
export type Shape = Pick<Delivery, 'event_key' | 'version' | 'bare' | 'size'>;

type Source = EnvelopeFields & { data: Buffer; versions?: Buffer };
type EventTextRow = EnvelopeFields & {
  key: EventKey;
  callback_suffix: string | null;
  data: string;
  versions: string | null;
};

const MIB = 1024 * 1024;
/** Roughly what an entry costs beside its body. */
const ENTRY_BYTES = 300;

const cacheKeyOf = ({ event_key, version, bare }: Shape): string =>
  version || bare ? `${event_key} ${version} ${bare}` : event_key;

export function messageOf(
  event: Source,
  { version, bare }: Pick<Shape, 'version' | 'bare'>,
  suffix?: string | null,
): Message {
  const type = typeOfVersion(event.event_type, version);
  const data = version ? shapesOf(event.versions!).get(version)! : event.data;
  return {
    id: event.event_id,
    type,
    body: bare ? data : envelopeOf(version ? { ...event, event_type: type } : event, data),
    suffix,
  };
}

/** The bodies to send. One that many subscriptions get is read and built once. */
@Injectable()
export class Messages {
  /** Set where a worker shares the process with the API, which then hands it bodies without a read. */
  keepsPublished = false;

  private readonly cache = new LRUCache<string, Message>({
    maxSize: 24 * MIB,
    sizeCalculation: ({ body }) => body.length + ENTRY_BYTES,
  });
  private readonly loads = new Batcher({
    capacity: 4 * MIB,
    weigh: ({ size }: Shape) => size + ENTRY_BYTES,
    run: (shapes: Shape[]) => this.read(shapes),
  });

  constructor(private readonly database: Database) {}

  offer(key: EventKey, event: NewEvent, suffix?: string | null): void {
    if (this.keepsPublished) this.cache.set(key, messageOf(event, { version: null, bare: false }, suffix));
  }

  cached(shape: Shape): Message | undefined {
    return this.cache.get(cacheKeyOf(shape));
  }

  /** Gives nothing if the event has been erased. */
  load(shape: Shape): Promise<Message | undefined> {
    return this.loads.add(shape);
  }

  private async read(shapes: Shape[]): Promise<(Message | undefined)[]> {
    const rows = await this.database.run<EventTextRow>(LOAD_EVENTS, [shapes.map(({ event_key }) => event_key)]);
    const events = new Map(rows.filter(({ tenant_id }) => tenant_id).map((row) => [row.key, row]));
    return shapes.map((shape) => {
      const row = events.get(shape.event_key);
      if (!row) return undefined;
      let message = this.cached(shape);
      if (!message) {
        const event = {
          ...row,
          data: Buffer.from(row.data),
          versions: row.versions ? Buffer.from(row.versions) : undefined,
        };
        this.cache.set(cacheKeyOf(shape), (message = messageOf(event, shape, row.callback_suffix)));
      }
      return message;
    });
  }
}
