import { DatabaseModule } from '@hookwright/database';
import { Module } from '@nestjs/common';
import { ApiKeys } from './api-keys.js';
import { Authenticator } from './authenticator.js';
import { Sessions } from './sessions.js';
import { Tenants } from './tenants.js';

const SERVICES = [ApiKeys, Authenticator, Sessions, Tenants];

@Module({ imports: [DatabaseModule], providers: SERVICES, exports: SERVICES })
export class AccessModule {}
