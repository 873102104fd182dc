import { ApiKeyPage, ApiKeys, Caller, NewApiKeyView, Tenants } from '@hookwright/access';
import { Body, Controller, Delete, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { ADMINS, API, By, Route } from '../http/route.js';
import { TenantPageQueryDto } from '../input/query.dto.js';
import { CreateApiKeyDto } from './access.dto.js';

@ApiTags('API keys')
@Controller(`${API}/api-keys`)
export class ApiKeysController {
  constructor(
    private readonly keys: ApiKeys,
    private readonly tenants: Tenants,
  ) {}

  @Post()
  @Route('Create an API key', ADMINS)
  createApiKey(@By() caller: Caller, @Body() body: CreateApiKeyDto): Promise<NewApiKeyView> {
    return this.keys.create(caller, body);
  }

  @Get()
  @Route('List API keys', ADMINS)
  async listApiKeys(@By() caller: Caller, @Query() query: TenantPageQueryDto): Promise<ApiKeyPage> {
    return this.keys.list(await this.tenants.scopeFor(caller, query.tenant_id), query);
  }

  @Delete(':id')
  @HttpCode(204)
  @Route('Revoke an API key, on every node within a second', ADMINS)
  revokeApiKey(@By() caller: Caller, @Param('id') id: string): Promise<void> {
    return this.keys.revoke(caller, id);
  }
}
