// Generates the secrets of docker-compose.yml into a folder. Those that exist are never changed.
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('Usage: compose-secrets.js <folder>');

function keep(name, newValue) {
  const file = join(folder, name);
  if (!existsSync(file)) {
    // Moved into place whole, so that an interrupted run leaves no empty secret.
    writeFileSync(`${file}.new`, newValue, { mode: 0o600, flush: true });
    renameSync(`${file}.new`, file);
    console.log(`Generated ${file}`);
  }
  return readFileSync(file, 'utf8').trim();
}

const random = (encoding) => randomBytes(32).toString(encoding);

keep('database-url', `postgres://hookwright:${keep('postgres-password', random('hex'))}@postgres:5432/hookwright`);
keep('redis-url', `redis://:${keep('redis-password', random('hex'))}@redis:6379`);
keep('admin-key', random('hex'));
keep('encryption-key', random('base64'));
