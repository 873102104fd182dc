import { Button, Skeleton, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { ListedEvent } from '../../api/types';
import { useApi } from '../../api/use-api';
import { useList } from '../../api/use-list';
import { FilterBar, LiveSwitch } from '../../filters/FilterBar';
import { RangeFilter } from '../../filters/RangeFilter';
import { useFilters } from '../../filters/use-filters';
import { eventPath, pathWith, subscriptionPath } from '../../text/paths';
import { count, humanize, targetOf } from '../../text/words';
import { timeColumn } from '../../ui/columns';
import { Page } from '../../ui/Page';
import { PagedTable } from '../../ui/PagedTable';
import { Empty } from '../../ui/states';
import { Outcomes } from '../events/use-event-table';
import { OPERATOR } from './operator';

interface Alert {
  tenant_id?: string;
  subscription_id?: string;
  url: string | null;
  count?: number;
}

export default function AlertsScreen(): ReactNode {
  const { params } = useFilters();
  const list = useList('listEvents', { tenant_id: OPERATOR, limit: 15 }, { view: params });
  return (
    <Page
      title="Alerts"
      about="Raised when a receiver goes down, recovers, is disabled or leaves dead letters."
      actions={
        <Button component={Link} to={pathWith('/subscriptions/new', { tenant: OPERATOR })} variant="filled">
          Send alerts to a URL
        </Button>
      }
    >
      <FilterBar>
        <RangeFilter />
        <LiveSwitch />
      </FilterBar>
      <PagedTable
        label="Alerts"
        list={list}
        keyOf={eventPath}
        linkOf={eventPath}
        empty={<Empty title="No alerts" />}
        columns={[
          {
            title: 'Alert',
            width: 240,
            cell: (event) => <Link to={eventPath(event)}>{humanize(event.event_type)}</Link>,
          },
          { title: 'About', narrow: 'line', cell: (event) => <Subject event={event} /> },
          { title: 'Forwarded', width: 150, cell: (event) => <Outcomes event={event} /> },
          timeColumn('Raised'),
        ]}
      />
    </Page>
  );
}

function Subject({ event: { event_id } }: { event: ListedEvent }): ReactNode {
  const query = useApi('getEventData', { path: { event_id }, query: { tenant_id: OPERATOR } }, { staleTime: Infinity });
  if (query.isPending) return <Skeleton height={36} aria-busy />;
  const alert = query.data as Alert | null | undefined;
  if (!alert?.subscription_id) return '–';
  return (
    <>
      <Link to={subscriptionPath(alert.subscription_id)}>{targetOf(alert)}</Link>
      <Text size="xs" c="dimmed">
        {alert.tenant_id}
        {alert.count && ` · ${count(alert.count, 'dead letter')}`}
      </Text>
    </>
  );
}
