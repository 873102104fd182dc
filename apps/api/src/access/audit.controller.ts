import { Caller, Tenants } from '@hookwright/access';
import { AuditLog, AuditPage } from '@hookwright/audit';
import { Controller, Get, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { API, By, Route, STAFF } from '../http/route.js';
import { AuditQueryDto } from './access.dto.js';

@ApiTags('Audit log')
@Controller(`${API}/audit-log`)
export class AuditController {
  constructor(
    private readonly log: AuditLog,
    private readonly tenants: Tenants,
  ) {}

  @Get()
  @Route('List who changed, resent or replayed what', STAFF)
  async listAuditLog(@By() caller: Caller, @Query() query: AuditQueryDto): Promise<AuditPage> {
    return this.log.list(await this.tenants.scopeFor(caller, query.tenant_id), query);
  }
}
