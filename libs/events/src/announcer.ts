import type { DeliveryKey, EventKey } from '@hookwright/common';
import { WakeUps } from '@hookwright/queue';
import { Injectable } from '@nestjs/common';
import { Messages } from './messages.js';
import type { Plan } from './router.js';
import type { Shape } from './shapes.js';

/** A delivery that has just been committed, with all that a lane would otherwise fetch. */
export interface Published extends DeliveryKey, Shape {
  subscription_version: number;
  /** By the monotonic clock. The subscription had that version at some time after this. */
  confirmedAt: number;
}

/** Tells workers of committed deliveries: hand to hand within this process, or else through the queue. */
@Injectable()
export class Announcer {
  /** Set where a worker shares the process. It says whether it took the delivery. */
  handToWorker?: (published: Published) => boolean;

  constructor(
    private readonly messages: Messages,
    private readonly wakeUps: WakeUps,
  ) {}

  announce({ event, deliveries, callback_suffix }: Plan, event_key: EventKey, confirmedAt: number): void {
    const sendable = deliveries.filter(({ sendable }) => sendable);
    const readers = sendable.filter(({ version, bare }) => !version && !bare).length;
    if (this.handToWorker && readers) this.messages.keep(event_key, event, callback_suffix, readers);
    for (const {
      subscription_key,
      subscription_version,
      size,
      version = null,
      bare = false,
      ordering_key,
    } of sendable) {
      // Only the ledger knows whose turn it is in an ordered lane.
      const isTaken =
        ordering_key === undefined &&
        this.handToWorker?.({ event_key, subscription_key, subscription_version, size, version, bare, confirmedAt });
      if (!isTaken) this.wakeUps.lane(subscription_key);
    }
  }
}
