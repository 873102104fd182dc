import { tenantIdRule, timestampRule } from '@hookwright/common';
import { IntersectionType } from '@nestjs/swagger';
import { IsInt, IsString, Max, Min } from 'class-validator';
import { Follows } from './decorators.js';

export class RangeQueryDto {
  /** An RFC 3339 time; inclusive. */
  @Follows(timestampRule) since?: string;
  /** An RFC 3339 time; exclusive. */
  @Follows(timestampRule) until?: string;
}

export class PageQueryDto extends RangeQueryDto {
  /** 50 by default. */
  @Max(250) @Min(1) @IsInt() limit?: number;
  /** The `next_cursor` of the page before. */
  @IsString() cursor?: string;
}

export class TenantQueryDto {
  @Follows(tenantIdRule) tenant_id?: string;
}

export class TenantPageQueryDto extends IntersectionType(PageQueryDto, TenantQueryDto) {}
