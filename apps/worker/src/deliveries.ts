import { Logger, Loop, SECOND } from '@hookwright/common';
import { Dispatcher } from '@hookwright/delivery';
import { Announcer } from '@hookwright/events';
import { WakeUps } from '@hookwright/queue';
import { ScheduledVerifications } from '@hookwright/subscriptions';
import {
  Injectable,
  type BeforeApplicationShutdown,
  type OnApplicationBootstrap,
  type OnModuleDestroy,
} from '@nestjs/common';

/** Connects the queue to what sends requests: the lanes and the challenges. */
@Injectable()
export class Deliveries implements OnApplicationBootstrap, OnModuleDestroy, BeforeApplicationShutdown {
  private readonly challenges: Loop;
  private drained?: Promise<unknown>;

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly verifications: ScheduledVerifications,
    wakeUps: WakeUps,
    announcer: Announcer,
    logger: Logger,
  ) {
    this.challenges = new Loop('verifications', SECOND / 2, () => verifications.startDue(), logger);
    announcer.localWorker = dispatcher;
    wakeUps.listen({
      wakeOwned: (lane) => dispatcher.wakeOwned(lane),
      onJob: ({ lanes = [], verifications }) => {
        for (const lane of lanes) dispatcher.offer(lane);
        if (verifications) this.challenges.nudge();
      },
    });
  }

  async onApplicationBootstrap(): Promise<void> {
    await this.dispatcher.start();
    this.challenges.start();
  }

  // Draining starts in the first hook and is awaited in the second, so that it runs beside the API's.
  onModuleDestroy(): void {
    this.drained = Promise.all([
      this.dispatcher.stop(),
      this.challenges.stop().then(() => this.verifications.finish()),
    ]);
  }

  async beforeApplicationShutdown(): Promise<void> {
    await this.drained;
  }
}
