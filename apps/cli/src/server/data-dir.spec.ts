import { readSettings } from '@hookwright/config';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { adminKeyFile, prepareDataDir } from './data-dir.js';

const dataDir = mkdtempSync(join(tmpdir(), 'hookwright-'));
afterAll(() => rmSync(dataDir, { recursive: true }));

test.each(['', 'admin\n'])('an admin-key file that was edited to %j stops the start', (text) => {
  writeFileSync(adminKeyFile(dataDir), text);
  expect(() => prepareDataDir(readSettings({ HOOKWRIGHT_DATA_DIR: dataDir }))).toThrow('ADMIN_KEY');
});
