import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Delivery, ListedEvent } from '../../api/types';
import { useSession } from '../../session/session';
import { eventPath } from '../../text/paths';
import { Badge } from '../../ui/Badge';
import { tenantColumn, timeColumn } from '../../ui/columns';
import type { TableProps } from '../../ui/DataTable';
import { DELIVERY_STATUSES } from '../../ui/status';

export function Outcomes({ event: { delivery_counts: counts } }: { event: ListedEvent }): ReactNode {
  const statuses = (Object.keys(DELIVERY_STATUSES) as Delivery['status'][]).filter((status) => counts[status]);
  if (!statuses.length) return <Badge>Sent to nobody</Badge>;
  return (
    <Group gap={4}>
      {statuses.map((status) => {
        const [label, tone] = DELIVERY_STATUSES[status];
        return (
          <Badge key={status} tone={tone}>
            {counts[status]} {label.toLowerCase()}
          </Badge>
        );
      })}
    </Group>
  );
}

export function useEventTable(): TableProps<ListedEvent> {
  const { isStaff } = useSession();
  return {
    label: 'Events',
    keyOf: eventPath,
    linkOf: eventPath,
    columns: [
      {
        title: 'Event',
        cell: (event) => (
          <>
            <Link to={eventPath(event)}>{event.event_type}</Link> {event.test && <Badge>Test</Badge>}
          </>
        ),
      },
      { title: 'Id', narrow: 'line', cell: ({ event_id }) => <code>{event_id}</code> },
      { title: 'Deliveries', cell: (event) => <Outcomes event={event} /> },
      isStaff && tenantColumn,
      timeColumn('Accepted'),
    ],
  };
}
