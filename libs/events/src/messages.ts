import { Batcher, type EventKey } from '@hookwright/common';
import { Database, type Delivery } from '@hookwright/database';
import type { Message } from '@hookwright/subscriptions';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { envelopeOf, type EnvelopeFields } from './envelope.js';
import { bytesOfShape, typeOfVersion, type Payloads } from './shapes.js';
import { LOAD_EVENTS } from './sql/load-events.js';

/** Which of an event's bodies a delivery carries. It is fixed when the delivery is made. */
export type Shape = Pick<Delivery, 'event_key' | 'version' | 'bare' | 'size'>;

type Source = EnvelopeFields & Payloads;
type EventTextRow = EnvelopeFields & {
  key: EventKey;
  callback_suffix: string | null;
  data: string;
  versions: string | null;
};

interface Entry {
  message: Message;
  /** How many deliveries are yet to take it, where that is known. */
  readers: number;
}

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
  const data = bytesOfShape(event, version);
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
  private readonly cache = new LRUCache<string, Entry>({
    maxSize: 24 * MIB,
    sizeCalculation: ({ message }) => message.body.length + ENTRY_BYTES,
  });
  private readonly loads = new Batcher({
    capacity: 4 * MIB,
    weigh: ({ size }: Shape) => size + ENTRY_BYTES,
    run: (shapes: Shape[]) => this.read(shapes),
  });

  constructor(private readonly database: Database) {}

  /** Keeps a new event's envelope for this many deliveries, which then need no read. */
  keep(key: EventKey, event: Source, suffix: string | null | undefined, readers: number): void {
    this.cache.set(key, { message: messageOf(event, { version: null, bare: false }, suffix), readers });
  }

  /** The body for a try, if it is at hand. Letting it go after its last reader spares the garbage collector. */
  take(shape: Shape): Message | undefined {
    const key = cacheKeyOf(shape);
    const entry = this.cache.get(key);
    if (entry && --entry.readers === 0) this.cache.delete(key);
    return entry?.message;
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
      let message = this.cache.get(cacheKeyOf(shape))?.message;
      if (!message) {
        const event = {
          ...row,
          data: Buffer.from(row.data),
          versions: row.versions ? Buffer.from(row.versions) : undefined,
        };
        message = messageOf(event, shape, row.callback_suffix);
        this.cache.set(cacheKeyOf(shape), { message, readers: Infinity });
      }
      return message;
    });
  }
}
