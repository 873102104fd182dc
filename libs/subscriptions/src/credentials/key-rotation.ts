import { SettingError } from '@hookwright/config';
import { Database, Subscription } from '@hookwright/database';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Vault, type Sealed } from './vault.js';

/** Few enough that the row locks are held for milliseconds. */
const CHUNK = 100;

/** Keeps the stored secrets and the configured encryption keys in step. */
@Injectable()
export class KeyRotation implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
  ) {}

  async onModuleInit(): Promise<void> {
    const locked = await this.database.queryPatiently('select from subscriptions where encryption_key_id <> all($1)', [
      this.vault.keyIds,
    ]);
    if (locked.length) {
      const advice =
        'Set the key that they were stored with. To change keys, list the new one first and the old one after it.';
      throw new SettingError(
        'ENCRYPTION_KEY',
        `cannot open the secrets of ${locked.length} subscription(s). ${advice}`,
      );
    }
  }

  /** Seals everything under the first key, beside live traffic. Gives how many subscriptions were rewritten. */
  async reencrypt(): Promise<number> {
    let total = 0;
    for (let after = '0'; ;) {
      const keys = await this.reencryptChunk(after);
      if (!keys.length) return total;
      total += keys.length;
      after = keys.at(-1)!;
    }
  }

  private reencryptChunk(after: string): Promise<string[]> {
    return this.database.transaction(async (sql) => {
      const rows = await sql.query<Sealed & { key: string }>(
        `select key, credentials, encryption_key_id from subscriptions
         where key > $1 and encryption_key_id <> $2 order by key limit ${CHUNK} for no key update`,
        [after, this.vault.keyIds[0]],
      );
      for (const row of rows) await sql.manager.update(Subscription, row.key, this.vault.seal(this.vault.open(row)));
      return rows.map(({ key }) => key);
    });
  }
}
