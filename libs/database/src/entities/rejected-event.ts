import type { Key } from '@hookwright/common';
import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

@Entity('rejected_events')
export class RejectedEvent {
  @PrimaryGeneratedColumn({ type: 'bigint' }) key!: Key<'rejected event'>;
  /** As text, since a refused publish makes no tenant. */
  @Column('text', { nullable: true }) tenant_id!: string | null;
  @Column('text', { nullable: true }) event_type!: string | null;
  @Column('text', { nullable: true }) event_id!: string | null;
  @Column('smallint') status!: number;
  @Column('text') code!: string;
  @Column('text') cause!: string;
  @Column('text') key_name!: string;
}
