import type { Schemas } from '@hookwright/sdk';
import { Checkbox, Group, NativeSelect, Text } from '@mantine/core';
import { type ReactNode, useMemo, useState } from 'react';
import { api } from '../../api/client';
import type { Replay } from '../../api/types';
import { useAction } from '../../api/use-action';
import { useApi } from '../../api/use-api';
import { timesOf } from '../../filters/range';
import { RangeInput } from '../../filters/RangeFilter';
import { useSession } from '../../session/session';
import type { Params } from '../../text/paths';
import { count } from '../../text/words';
import { Dialog } from '../../ui/Dialog';
import { Notice } from '../../ui/Notice';
import { Loaded } from '../../ui/states';
import { causeName } from './Causes';
import { ReplayProgress } from './ReplayProgress';

type Input = Schemas['CreateReplayDto'];

interface Props {
  scope: Pick<Input, 'tenant_id' | 'subscription_id' | 'event_type' | 'cause'>;
  deadOnly?: boolean;
  onClose: () => void;
}

const TITLE = 'Replay deliveries';
const SELECTIONS = [
  { value: 'missed', label: 'Missed: dead and skipped' },
  { value: 'dead', label: 'Dead letters' },
  { value: 'all', label: 'All, even those that were delivered' },
];

export function ReplayDialog({ scope, deadOnly, onClose }: Props): ReactNode {
  const { isStaff, isAdmin } = useSession();
  const [select, setSelect] = useState<Replay['select']>(deadOnly ? 'dead' : 'missed');
  const [backfill, setBackfill] = useState(false);
  const [range, setRange] = useState<Params>({});
  const times = useMemo(() => timesOf(range), [range]);
  const all_tenants = isStaff && !scope.tenant_id && !scope.subscription_id;
  const isAllowed = isAdmin || !all_tenants;

  const body: Input = {
    ...scope,
    ...times,
    since: times.since ?? new Date(0).toISOString(),
    select,
    backfill,
    all_tenants,
  };
  const counted = useApi('startReplay', { body: { ...body, dry_run: true } }, { enabled: isAllowed, gcTime: 0 });
  // It ends where the count did, so that no newer event joins in.
  const start = useAction(() => api().call('startReplay', { body: { ...body, until: counted.data!.until } }));
  const total = counted.data?.total ?? 0;

  if (!isAllowed) {
    return (
      <Dialog title={TITLE} onClose={onClose}>
        <Text>Filter by a tenant first. Only an admin may replay for all tenants at once.</Text>
      </Dialog>
    );
  }
  if (start.data)
    return (
      <Dialog title={TITLE} onClose={onClose}>
        <ReplayProgress started={start.data} />
      </Dialog>
    );
  return (
    <Dialog
      title={TITLE}
      onClose={onClose}
      state={start}
      submit={{
        label: total ? `Replay ${count(total, 'delivery', 'deliveries')}` : 'Replay',
        run: start.mutate,
        disabled: !total,
      }}
    >
      <Group gap="xs">
        {!deadOnly && (
          <NativeSelect
            size="xs"
            aria-label="Which deliveries"
            data={SELECTIONS}
            value={select}
            onChange={(event) => setSelect(event.target.value as Replay['select'])}
          />
        )}
        <RangeInput value={range} onChange={(changes) => setRange({ ...range, ...changes })} />
      </Group>
      {!deadOnly && (
        <Checkbox
          label="Backfill"
          description="Adds matching events from before the subscription took them."
          checked={backfill}
          onChange={(event) => setBackfill(event.target.checked)}
        />
      )}
      <Loaded query={counted}>
        {() => (
          <Notice tone={total ? 'info' : 'plain'}>
            <b>{count(total, 'delivery', 'deliveries')}</b> will be sent again{describe(scope, all_tenants)}.
            {!scope.subscription_id && ' Subscriptions that are not active are left out.'}
          </Notice>
        )}
      </Loaded>
    </Dialog>
  );
}

function describe({ tenant_id, event_type, cause }: Props['scope'], allTenants: boolean): string {
  const parts = [allTenants && 'all tenants', tenant_id, event_type, cause && causeName(cause)].filter(Boolean);
  return parts.length ? ` (${parts.join(', ')})` : '';
}
