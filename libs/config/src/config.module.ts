import { Logger } from '@hookwright/common';
import { Module, type DynamicModule } from '@nestjs/common';
import { Settings } from './settings.js';

@Module({})
export class ConfigModule {
  static of(settings: Settings, logger: Logger): DynamicModule {
    return {
      module: ConfigModule,
      global: true,
      providers: [
        { provide: Settings, useValue: settings },
        { provide: Logger, useValue: logger },
      ],
      exports: [Settings, Logger],
    };
  }
}
