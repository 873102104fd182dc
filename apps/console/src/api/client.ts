import { Client } from '@hookwright/sdk';
import { currentKey } from '../session/key-store';

/** It makes no retries of its own: the query cache does. */
export const api = (): Client => new Client({ url: location.origin, key: currentKey() ?? '', retries: 0 });
