import type { EventKey, Key, SubscriptionKey, TenantKey } from '@hookwright/common';
import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';
import type { Tenant } from './access.js';

@Entity('audit_log')
export class AuditEntry {
  @PrimaryGeneratedColumn({ type: 'bigint' }) key!: Key<'audit entry'>;
  @Column('bigint', { nullable: true }) tenant_key!: TenantKey | null;
  @Column('text', { nullable: true }) actor_id!: string | null;
  @Column('text') actor_name!: string;
  @Column('text') action!: string;
  @Column('text') target!: string;
  @Column('json') details!: object;
  tenant?: Tenant | null;
}

@Entity('replays')
export class Replay {
  @PrimaryGeneratedColumn({ type: 'bigint' }) key!: Key<'replay'>;
  /** Null for a replay across all tenants. */
  @Column('bigint', { nullable: true }) tenant_key!: TenantKey | null;
  @Column('bigint', { nullable: true }) subscription_key!: SubscriptionKey | null;
  @Column('text') status!: 'running' | 'completed' | 'cancelled';
  @Column('text') selection!: 'dead' | 'missed' | 'all';
  @Column('bigint') since_key!: EventKey;
  @Column('bigint') until_key!: EventKey;
  @Column('text', { nullable: true }) event_type!: string | null;
  @Column('text', { nullable: true }) cause!: string | null;
  @Column('boolean') backfill!: boolean;
  @Column('integer') total!: number;
  @Column('integer') queued!: number;
  tenant?: Tenant | null;
}
