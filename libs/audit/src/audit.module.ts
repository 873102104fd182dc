import { DatabaseModule } from '@hookwright/database';
import { Module } from '@nestjs/common';
import { AuditLog } from './audit-log.js';

@Module({ imports: [DatabaseModule], providers: [AuditLog], exports: [AuditLog] })
export class AuditModule {}
