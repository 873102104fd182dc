import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Delivery } from '../../api/types';
import { useList } from '../../api/use-list';
import { useFilters } from '../../filters/use-filters';
import { useSession } from '../../session/session';
import { eventPath } from '../../text/paths';
import { targetOf } from '../../text/words';
import { tenantColumn, timeColumn } from '../../ui/columns';
import { PagedTable } from '../../ui/PagedTable';
import { Empty } from '../../ui/states';
import { DeliveryBadge } from '../../ui/status';

const linkOf = (delivery: Delivery): string => eventPath(delivery, delivery.id);

export function DeliveryTable({ subscription }: { subscription?: string }): ReactNode {
  const { params, tenant } = useFilters();
  const { isStaff } = useSession();
  const query = {
    tenant_id: tenant,
    subscription_id: subscription ?? params.subscription,
    event_type: params.type,
    status: params.status as Delivery['status'],
  };
  return (
    <PagedTable
      label="Deliveries"
      list={useList('listDeliveries', query, { view: params })}
      keyOf={({ id }) => id}
      linkOf={linkOf}
      empty={<Empty title="No deliveries yet">They appear when an event matches a subscription.</Empty>}
      columns={[
        { title: 'Status', width: 100, cell: (row) => <DeliveryBadge delivery={row} /> },
        { title: 'Event', width: 190, cell: (row) => <Link to={linkOf(row)}>{row.event_type}</Link> },
        {
          title: subscription ? 'Id' : 'Sent to',
          narrow: 'line',
          cell: (row) => (
            <>
              {subscription ? <code>{row.event_id}</code> : targetOf(row)}
              {row.status !== 'succeeded' && (
                <Text size="xs" c="dimmed" lineClamp={1}>
                  {row.summary}
                </Text>
              )}
            </>
          ),
        },
        { title: 'Tries', narrow: 'titled', width: 60, cell: (row) => row.attempt_count },
        isStaff && !subscription && tenantColumn,
        timeColumn('Accepted'),
      ]}
    />
  );
}
