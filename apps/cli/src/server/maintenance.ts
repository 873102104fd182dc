import { createLogger } from '@hookwright/common';
import { ConfigModule, readSettings } from '@hookwright/config';
import { KeyRotation, SubscriptionsModule } from '@hookwright/subscriptions';
import { NestFactory } from '@nestjs/core';
import { openInstallation, type Installation } from './installation.js';

const logger = createLogger('warn');

async function withInstallation(work: (installation: Installation) => Promise<string> | string): Promise<void> {
  const installation = await openInstallation(readSettings(process.env), logger, { share: true });
  try {
    console.log(await work(installation));
  } finally {
    await installation.close();
  }
}

export const migrateCommand = (): Promise<void> =>
  withInstallation(({ applied }) =>
    applied.length ? `Applied: ${applied.join(', ')}.` : 'The database is up to date.',
  );

export const reencryptCommand = (): Promise<void> =>
  withInstallation(async ({ settings }) => {
    const root = { module: class Reencrypt {}, imports: [ConfigModule.of(settings, logger), SubscriptionsModule] };
    const app = await NestFactory.createApplicationContext(root, { logger: false, abortOnError: false });
    const count = await app
      .get(KeyRotation)
      .reencrypt()
      .finally(() => app.close());
    return `Sealed the secrets of ${count} subscription(s) under the first key. The other keys can now be removed.`;
  });
