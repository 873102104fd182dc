import type { Schemas } from '@hookwright/sdk';
import { Badge } from '../../ui/Badge';
import { tenantColumn, timeColumn } from '../../ui/columns';
import type { TableProps } from '../../ui/DataTable';

export const REFUSED_TABLE: TableProps<Schemas['RejectedEventView']> = {
  label: 'Refused events',
  keyOf: ({ id }) => id,
  columns: [
    {
      title: 'Event',
      width: 200,
      cell: ({ event_type, event_id }) => (
        <>
          {event_type ?? '–'}
          <br />
          <code>{event_id}</code>
        </>
      ),
    },
    {
      title: 'Cause',
      narrow: 'line',
      cell: ({ status, cause }) => (
        <>
          <Badge tone="bad">{status}</Badge> {cause}
        </>
      ),
    },
    { title: 'Sent with key', narrow: 'titled', width: 150, cell: ({ key_name }) => key_name },
    tenantColumn,
    timeColumn('Refused'),
  ],
};
