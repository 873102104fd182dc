import { Settings } from '@hookwright/config';
import type { Subscription } from '@hookwright/database';
import { Injectable } from '@nestjs/common';
import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';
import type { Credentials } from './credentials.js';

export type Sealed = Pick<Subscription, 'credentials' | 'encryption_key_id'>;

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Names a key without giving anything of it away. */
const idOfKey = (key: Buffer): string => createHmac('sha256', key).update('key id').digest('hex').slice(0, 12);

/** Seals credentials as nonce, ciphertext, tag. The first key seals; any of them opens. */
@Injectable()
export class Vault {
  readonly keyIds: string[];
  private readonly keys: Buffer[];

  constructor(settings: Settings) {
    this.keys = settings.encryptionKeys;
    this.keyIds = this.keys.map(idOfKey);
  }

  seal(credentials: Credentials): Sealed {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.keys[0]!, nonce);
    const parts = [nonce, cipher.update(JSON.stringify(credentials)), cipher.final(), cipher.getAuthTag()];
    return { credentials: Buffer.concat(parts), encryption_key_id: this.keyIds[0]! };
  }

  open({ credentials, encryption_key_id }: Sealed): Credentials {
    const key = this.keys[this.keyIds.indexOf(encryption_key_id!)];
    if (!key || !credentials) throw new Error('HOOKWRIGHT_ENCRYPTION_KEY lacks the key that sealed a subscription');
    const decipher = createDecipheriv(CIPHER, key, credentials.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(credentials.subarray(-TAG_BYTES));
    const plain = Buffer.concat([decipher.update(credentials.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
    return JSON.parse(plain.toString()) as Credentials;
  }
}
