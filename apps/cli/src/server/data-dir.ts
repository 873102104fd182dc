import { generateKey } from '@hookwright/access';
import { readEncryptionKeys, readSettings, SettingError, type GivenSettings, type Settings } from '@hookwright/config';
import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, linkSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';

const STICKY = 0o1000;

export const adminKeyFile = (dataDir: string): string => path.join(dataDir, 'admin-key');

/** The file appears whole or not at all, and never replaces one that another process made meanwhile. */
function generateOnce(file: string, generate: () => string): string {
  if (existsSync(file)) return file;
  const draft = `${file}.${process.pid}`;
  writeFileSync(draft, `${generate()}\n`, { mode: 0o600, flush: true });
  try {
    linkSync(draft, file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  } finally {
    rmSync(draft);
  }
  return file;
}

/** By the setting's own rule, since a person may have edited the file. */
const readAdminKey = (file: string): string => readSettings({ HOOKWRIGHT_ADMIN_KEY_FILE: file }).adminKey!;

/** Makes the data folder, and the keys that the settings did not give. */
export function prepareDataDir({
  dataDir,
  adminKey,
  encryptionKeys,
}: GivenSettings): Pick<Settings, 'adminKey' | 'encryptionKeys'> {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    // Closing a folder such as /tmp would lock every other user out of it.
    if (statSync(dataDir).mode & STICKY) throw new Error(`${dataDir} is shared with others; name a folder inside it`);
    chmodSync(dataDir, 0o700);
  } catch (error) {
    throw new SettingError('DATA_DIR', `cannot be used: ${(error as Error).message}`);
  }
  return {
    adminKey: adminKey ?? readAdminKey(generateOnce(adminKeyFile(dataDir), () => generateKey('admin'))),
    encryptionKeys:
      encryptionKeys ??
      readEncryptionKeys(generateOnce(path.join(dataDir, 'encryption-key'), () => randomBytes(32).toString('base64'))),
  };
}
