import type { Key, TenantKey } from '@hookwright/common';
import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

export const ROLES = ['admin', 'publisher', 'support', 'subscriber', 'portal'] as const;
export type Role = (typeof ROLES)[number];

@Entity('tenants')
export class Tenant {
  @PrimaryGeneratedColumn({ type: 'bigint' }) key!: TenantKey;
  @Column('text') id!: string;
}

@Entity('api_keys')
export class ApiKey {
  @PrimaryGeneratedColumn({ type: 'bigint' }) key!: Key<'API key'>;
  @Column('bigint', { nullable: true }) tenant_key!: TenantKey | null;
  @Column('timestamptz', { nullable: true }) expires_at!: Date | null;
  /** Made for a link into the console. There are many, so lists leave them out. */
  @Column('boolean') session!: boolean;
  @Column('text') name!: string;
  @Column('text') role!: Role;
  @Column('bytea') hash!: Buffer;
  /** The key's last characters, by which a person tells keys apart. */
  @Column('text') hint!: string;
  tenant?: Tenant | null;
}
