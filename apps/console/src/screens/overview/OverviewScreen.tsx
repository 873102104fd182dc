import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import { OFTEN_MS, SELDOM_MS, useApi } from '../../api/use-api';
import { FilterBar, TenantFilter } from '../../filters/FilterBar';
import { RangeFilter } from '../../filters/RangeFilter';
import { useFilters } from '../../filters/use-filters';
import { pathWith } from '../../text/paths';
import { DataTable } from '../../ui/DataTable';
import { Page, Section } from '../../ui/Page';
import { Empty, Loaded } from '../../ui/states';
import { useSubscriptionTable } from '../subscriptions/use-subscription-table';
import { FirstSteps } from './FirstSteps';
import { Traffic } from './Traffic';

export default function OverviewScreen(): ReactNode {
  const { tenant } = useFilters();
  const any = useApi(
    'listDeliveries',
    { query: { limit: 1 } },
    { refetchInterval: ({ state }) => state.data?.items.length === 0 && 2 * OFTEN_MS },
  );
  const isEmpty = any.data?.items.length === 0;
  // The guide stays after the first delivery, which may still be on show in its dialog.
  const [isGuiding, setGuiding] = useState(false);
  if (isEmpty && any.isFetchedAfterMount && !isGuiding) setGuiding(true);
  if (isEmpty || isGuiding) return <FirstSteps isDone={!isEmpty} onLeave={() => setGuiding(false)} />;
  return (
    <Page title="Overview">
      <FilterBar>
        <TenantFilter />
        <RangeFilter fallback="24h" />
      </FilterBar>
      <Traffic />
      <Section
        title="Needs attention"
        actions={<Link to={pathWith('/subscriptions', { tenant })}>All subscriptions</Link>}
      >
        <Attention tenant={tenant} />
      </Section>
    </Page>
  );
}

function Attention({ tenant }: { tenant?: string }): ReactNode {
  const query = useApi('listNeedingAttention', { query: { tenant_id: tenant } }, { refetchInterval: SELDOM_MS });
  const table = useSubscriptionTable(query.data?.items);
  return (
    <div className="panel">
      <Loaded query={query}>
        {({ items }) =>
          items.length ? (
            <DataTable {...table} rows={items} />
          ) : (
            <Empty title="All is well">No subscription is failing or has dead letters.</Empty>
          )
        }
      </Loaded>
    </div>
  );
}
