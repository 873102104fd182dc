import { printable, tenantIdRule } from '@hookwright/common';
import { ROLES, type Role } from '@hookwright/database';
import { IsInt, IsOptional, Max, Min } from 'class-validator';
import { Follows, OneOf, Required } from '../input/decorators.js';
import { TenantPageQueryDto } from '../input/query.dto.js';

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
