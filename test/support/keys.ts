import { randomBytes } from 'node:crypto';

export const ADMIN_KEY = `hw_admin_${randomBytes(24).toString('hex')}`;
export const ENCRYPTION_KEY = randomBytes(32).toString('base64');
