import { SECOND, type Logger } from '@hookwright/common';
import { SettingError, type GivenSettings, type Settings } from '@hookwright/config';
import { isUnavailable, migrate } from '@hookwright/database';
import { setTimeout as sleep } from 'node:timers/promises';
import { privatePostgresUrl, startPrivatePostgres } from '../private-postgres/index.js';
import { prepareDataDir } from './data-dir.js';

/** Complete settings, and a database that is up to date. */
export interface Installation {
  settings: Settings;
  applied: string[];
  /** Stops the private database, if this process started it. */
  close(): Promise<void>;
}

/** A database that is started together with the server may need a while. After this, a supervisor should take over. */
const PATIENCE_MS = 20 * SECOND;
const NOT_WORTH_WAITING = /^(28|3D)...$/;

async function migrateWhenUp(url: string, logger: Logger): Promise<string[]> {
  const deadline = Date.now() + PATIENCE_MS;
  for (let tries = 0; ; tries++) {
    try {
      return await migrate(url);
    } catch (error) {
      const { code = '', message } = error as Error & { code?: string };
      if (!isUnavailable(error) || NOT_WORTH_WAITING.test(code) || Date.now() > deadline) {
        throw new SettingError('DATABASE_URL', `names a database that cannot be used: ${message || code}`);
      }
      if (!tries) logger.warn({ cause: message || code }, 'waiting for the database');
      await sleep(SECOND / 2);
    }
  }
}

/** With `share`, a private database that a running server has started is used as it is. */
export async function openInstallation(
  given: GivenSettings,
  logger: Logger,
  { share = false } = {},
): Promise<Installation> {
  const keys = given.databaseUrl ? undefined : prepareDataDir(given);
  const running = given.databaseUrl ?? (share ? await privatePostgresUrl(given.dataDir) : undefined);
  const started = running ? undefined : await startPrivatePostgres(given.dataDir);
  const settings = { ...given, ...keys, databaseUrl: running ?? started!.url } as Settings;
  const close = async (): Promise<void> => started?.stop();
  try {
    return { settings, applied: await migrateWhenUp(settings.databaseUrl, logger), close };
  } catch (error) {
    await close();
    throw error;
  }
}
