import { DeliveryModule } from '@hookwright/delivery';
import { EventsModule } from '@hookwright/events';
import { HistoryModule } from '@hookwright/history';
import { QueueModule } from '@hookwright/queue';
import { SubscriptionsModule } from '@hookwright/subscriptions';
import { Module } from '@nestjs/common';
import { Chores } from './chores.js';
import { Deliveries } from './deliveries.js';

@Module({
  imports: [DeliveryModule, EventsModule, HistoryModule, QueueModule, SubscriptionsModule],
  providers: [Chores, Deliveries],
})
export class WorkerModule {}
