import type { QueryOf } from '@hookwright/sdk';
import { api } from '../../api/client';
import { toCsv } from '../../text/csv';
import { download } from '../../ui/download';

const FIELDS = [
  'id',
  'created_at',
  'tenant_id',
  'event_id',
  'event_type',
  'subscription_id',
  'url',
  'cause',
  'attempt_count',
  'last_status_code',
  'summary',
] as const;

export async function exportDeadLetters(query: QueryOf<'listDeadLetters'>): Promise<void> {
  const rows: Parameters<typeof toCsv>[0] = [[...FIELDS]];
  for await (const letter of api().paginate('listDeadLetters', { query: { ...query, limit: 250 } })) {
    rows.push(FIELDS.map((field) => letter[field]));
  }
  download('dead-letters.csv', 'text/csv', toCsv(rows));
}
