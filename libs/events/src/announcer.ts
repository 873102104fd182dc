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

/** A worker that shares the process. */
export interface LocalWorker {
  /** Gives whether one of its lanes took the delivery. */
  accept(published: Published): boolean;
  /** What a publish with this many deliveries is to wait for before its commit, while sending lags behind. */
  holdPublish(deliveries: number): Promise<void> | undefined;
}

/** Tells workers of committed deliveries: hand to hand within this process, or else through the queue. */
@Injectable()
export class Announcer {
  localWorker?: LocalWorker;

  constructor(
    private readonly messages: Messages,
    private readonly wakeUps: WakeUps,
  ) {}

  announce({ event, deliveries, callback_suffix }: Plan, event_key: EventKey, confirmedAt: number): void {
    const sendable = deliveries.filter(({ sendable }) => sendable);
    const readers = sendable.filter(({ version, bare }) => !version && !bare).length;
    if (this.localWorker && readers) this.messages.keep(event_key, event, callback_suffix, readers);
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
        this.localWorker?.accept({
          event_key,
          subscription_key,
          subscription_version,
          size,
          version,
          bare,
          confirmedAt,
        });
      if (!isTaken) this.wakeUps.lane(subscription_key);
    }
  }
}
