import type { ReactNode } from 'react';
import {
  EventTypeFilter,
  FilterBar,
  LinkedFilter,
  LiveSwitch,
  StatusFilter,
  TenantFilter,
} from '../../filters/FilterBar';
import { RangeFilter } from '../../filters/RangeFilter';
import { Page } from '../../ui/Page';
import { DELIVERY_STATUSES, optionsOf } from '../../ui/status';
import { DeliveryTable } from './DeliveryTable';

export default function DeliveriesScreen(): ReactNode {
  return (
    <Page title="Deliveries" about="One for each event and subscription." actions={<LiveSwitch />}>
      <FilterBar>
        <TenantFilter />
        <EventTypeFilter />
        <StatusFilter options={optionsOf(DELIVERY_STATUSES)} />
        <RangeFilter />
        <LinkedFilter name="subscription" />
      </FilterBar>
      <DeliveryTable />
    </Page>
  );
}
