import { printable, tenantIdRule } from '@hookwright/common';
import { ROLES, type Role } from '@hookwright/database';
import { IsInt, IsOptional, Max, Min } from 'class-validator';
import { Follows, OneOf, Required } from '../input/decorators.js';
import { TenantPageQueryDto } from '../input/query.dto.js';
import { TenantId } from '../openapi/properties.js';

export class CreateApiKeyDto {
  /** The audit log shows it. */
  @Required() @Follows(printable(200)) name!: string;
  @Required() @OneOf(ROLES) role!: Role;
  /** Required for a subscriber key, optional for a publisher key. */
  @IsOptional() @Follows(tenantIdRule) tenant_id?: string | null;
  @IsOptional() @Max(3_153_600_000) @Min(1) @IsInt() expires_in_seconds?: number | null;
}

export class AuditQueryDto extends TenantPageQueryDto {
  @Follows(printable(128)) action?: string;
  /** The id of what was acted on. */
  @Follows(printable(128)) target?: string;
}

export class TenantListQueryDto extends TenantPageQueryDto {
  /** Part of the id, in any case. */
  @Follows(printable(128)) q?: string;
}

export class CreatePortalSessionDto {
  @TenantId({ required: true }) @Required() @Follows(tenantIdRule) tenant_id!: string;
  /** An hour by default, and a week at most. */
  @Max(604_800) @Min(1) @IsInt() expires_in_seconds?: number;
}

export class MeDto {
  name!: string;
  role!: Role;
  tenant_id!: string | null;
  /** The addresses that deliveries come from, if the operator has listed them. */
  egress_ips!: string[];
}
