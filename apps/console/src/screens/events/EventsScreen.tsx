import { Button } from '@mantine/core';
import { IconSearch } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useList } from '../../api/use-list';
import { EventTypeFilter, FilterBar, LiveSwitch, TenantFilter } from '../../filters/FilterBar';
import { RangeFilter } from '../../filters/RangeFilter';
import { useFilters } from '../../filters/use-filters';
import { Page, Section } from '../../ui/Page';
import { PagedTable } from '../../ui/PagedTable';
import { Empty } from '../../ui/states';
import { OtherMatches } from './OtherMatches';
import { useEventTable } from './use-event-table';

export default function EventsScreen(): ReactNode {
  const { params, tenant, set, clear } = useFilters();
  const { q } = params;
  const list = useList('listEvents', { tenant_id: tenant, event_type: params.type, q }, { view: params });
  const noPayload = (
    <Empty
      icon={IconSearch}
      title={list.hasNextPage ? 'No payload has this text so far' : 'No payload has this text'}
      action={
        tenant ? (
          <Button onClick={() => set({ tenant: null })}>Search all tenants</Button>
        ) : (
          <Button onClick={clear}>Clear the search</Button>
        )
      }
    >
      {list.hasNextPage
        ? 'Only the newest events were searched. A tenant or a time range narrows the search.'
        : 'Check the spelling and the filters.'}
    </Empty>
  );
  const table = (
    <PagedTable
      {...useEventTable()}
      list={list}
      moreLabel={q && 'Search further back'}
      noMatch={q && noPayload}
      empty={<Empty title="No events yet">Each event appears here as soon as it is published.</Empty>}
    />
  );
  return (
    <Page title={q ? `Results for “${q}”` : 'Events'} actions={<LiveSwitch />}>
      <FilterBar>
        <TenantFilter />
        <EventTypeFilter />
        <RangeFilter />
      </FilterBar>
      {q && <OtherMatches q={q} />}
      {q ? <Section title="In payloads">{table}</Section> : table}
    </Page>
  );
}
