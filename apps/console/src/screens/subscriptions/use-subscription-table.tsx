import { Text } from '@mantine/core';
import { useQueries } from '@tanstack/react-query';
import { Link } from 'react-router';
import { api } from '../../api/client';
import type { Subscription } from '../../api/types';
import { useSession } from '../../session/session';
import { subscriptionPath } from '../../text/paths';
import { number, targetOf } from '../../text/words';
import { tenantColumn } from '../../ui/columns';
import type { TableProps } from '../../ui/DataTable';
import { SubscriptionBadges } from '../../ui/status';
import { Sparkline } from './Sparkline';

const IDS_PER_REQUEST = 25;

export function useSubscriptionTable(rows: Subscription[] = []): TableProps<Subscription> {
  const { isStaff } = useSession();
  const sparklines = useQueries({
    queries: Array.from({ length: Math.ceil(rows.length / IDS_PER_REQUEST) }, (_, page) => {
      const subscription_ids = rows
        .slice(page * IDS_PER_REQUEST, (page + 1) * IDS_PER_REQUEST)
        .map(({ id }) => id)
        .join();
      return {
        queryKey: ['api', 'listSparklines', subscription_ids],
        queryFn: () => api().call('listSparklines', { query: { subscription_ids } }),
      };
    }),
  }).flatMap(({ data }) => data?.items ?? []);

  return {
    label: 'Subscriptions',
    keyOf: ({ id }) => id,
    linkOf: ({ id }) => subscriptionPath(id),
    columns: [
      {
        title: 'Subscription',
        narrow: 'line',
        cell: (row) => (
          <>
            <Link to={subscriptionPath(row.id)}>{targetOf(row)}</Link>
            <Text size="xs" c="dimmed" lineClamp={1}>
              {row.status === 'active' ? (row.description ?? row.events.join(', ')) : row.status_reason}
            </Text>
          </>
        ),
      },
      { title: 'Status', width: 150, cell: (row) => <SubscriptionBadges subscription={row} /> },
      isStaff && tenantColumn,
      {
        title: 'Last 24 hours',
        width: 124,
        cell: ({ id }) => <Sparkline counts={sparklines.find(({ subscription_id }) => subscription_id === id)} />,
      },
      { title: 'Waiting', narrow: 'titled', width: 84, align: 'right', cell: (row) => number(row.pending_count) },
      { title: 'Dead', narrow: 'titled', width: 76, align: 'right', cell: (row) => number(row.dead_letter_count) },
    ],
  };
}
