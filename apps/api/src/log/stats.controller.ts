import { Caller, Tenants } from '@hookwright/access';
import { Stats, StatsView } from '@hookwright/history';
import { Controller, Get, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { API, By, READERS, Route } from '../http/route.js';
import { StatsQueryDto } from './log.dto.js';

@ApiTags('Stats')
@Controller(`${API}/stats`)
export class StatsController {
  constructor(
    private readonly stats: Stats,
    private readonly tenants: Tenants,
  ) {}

  @Get()
  @Route('Counts and latencies, of the last 24 hours by default', READERS)
  async getStats(@By() caller: Caller, @Query() query: StatsQueryDto): Promise<StatsView> {
    return this.stats.of(await this.tenants.scopeFor(caller, query.tenant_id), query);
  }
}
