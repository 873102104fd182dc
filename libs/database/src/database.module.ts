import { Logger } from '@hookwright/common';
import { Settings } from '@hookwright/config';
import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { onIdleError, poolConfig, QUERY_TIMEOUT_MS } from './connections.js';
import { Database } from './database.js';
import { ApiKey, Tenant } from './entities/access.js';
import { EventType } from './entities/catalog.js';
import { Attempt, DeadLetter, Delivery, EventRow, Pending } from './entities/deliveries.js';
import { AuditEntry, Replay } from './entities/history.js';
import { RejectedEvent } from './entities/rejected-event.js';
import { LaneRow, Subscription, Verification } from './entities/subscriptions.js';
import { checkPooling } from './pooling.js';

const ENTITIES = [
  ...[Tenant, ApiKey, Subscription, LaneRow, Verification],
  ...[EventRow, Delivery, Pending, Attempt, DeadLetter, AuditEntry, Replay, EventType, RejectedEvent],
];

@Module({
  imports: [
    TypeOrmModule.forRootAsync({
      inject: [Settings, Logger],
      useFactory: async (settings: Settings, logger: Logger) => {
        await checkPooling(settings);
        return {
          type: 'postgres',
          entities: ENTITIES,
          installExtensions: false,
          retryDelay: 1000,
          poolErrorHandler: onIdleError(logger),
          extra: poolConfig(settings, { max: 8, timeoutMs: QUERY_TIMEOUT_MS }),
        };
      },
    }),
  ],
  providers: [Database],
  exports: [Database],
})
export class DatabaseModule {}
