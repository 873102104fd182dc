import type { Schemas } from '@hookwright/sdk';
import { Button, Group, Text } from '@mantine/core';
import { IconDownload } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { Link, useNavigate } from 'react-router';
import { api } from '../../api/client';
import { useButtonAction } from '../../api/use-action';
import { useList } from '../../api/use-list';
import { EventTypeFilter, FilterBar, LinkedFilter, TenantFilter } from '../../filters/FilterBar';
import { useFilters } from '../../filters/use-filters';
import { useSession } from '../../session/session';
import { eventPath } from '../../text/paths';
import { targetOf } from '../../text/words';
import { tenantColumn, timeColumn } from '../../ui/columns';
import { Confirm } from '../../ui/Confirm';
import { ACTIONS } from '../../ui/DataTable';
import { Page } from '../../ui/Page';
import { PagedTable } from '../../ui/PagedTable';
import { Empty } from '../../ui/states';
import { Causes, causeName } from './Causes';
import { exportDeadLetters } from './export';
import { ReplayDialog } from './ReplayDialog';
import { RunningReplays } from './ReplayProgress';

type DeadLetter = Schemas['DeadLetterView'];

const linkOf = (letter: DeadLetter): string => eventPath(letter, letter.delivery_id);

export default function DeadLettersScreen(): ReactNode {
  const { params, tenant } = useFilters();
  const { isStaff } = useSession();
  const [isReplaying, setReplaying] = useState(false);
  const scope = {
    tenant_id: tenant,
    subscription_id: params.subscription,
    event_type: params.type,
    cause: params.cause,
  };
  const list = useList('listDeadLetters', { ...scope, limit: 25 });
  const csv = useButtonAction(() => exportDeadLetters(scope));
  const isEmpty = !list.data?.length;

  return (
    <Page
      title="Dead letters"
      about="Deliveries that were given up. Mend the cause, then replay them."
      actions={
        <>
          <Button
            leftSection={<IconDownload size={14} />}
            disabled={isEmpty}
            loading={csv.isPending}
            onClick={() => csv.mutate()}
          >
            Export CSV
          </Button>
          <Button variant="filled" disabled={isEmpty} onClick={() => setReplaying(true)}>
            Replay all
          </Button>
        </>
      }
    >
      <FilterBar>
        <TenantFilter />
        <EventTypeFilter />
        <LinkedFilter name="subscription" />
      </FilterBar>
      <RunningReplays />
      <Causes />
      <PagedTable
        label="Dead letters"
        list={list}
        keyOf={({ id }) => id}
        linkOf={linkOf}
        empty={<Empty title="No dead letters">A delivery lands here when its retries run out.</Empty>}
        columns={[
          { title: 'Event', width: 180, cell: (row) => <Link to={linkOf(row)}>{row.event_type}</Link> },
          {
            title: 'Sent to',
            narrow: 'line',
            cell: (row) => (
              <>
                {targetOf(row)}
                <Text size="xs" c="dimmed" lineClamp={1}>
                  {row.last_error?.message ?? causeName(row.cause)}
                </Text>
              </>
            ),
          },
          isStaff && tenantColumn,
          timeColumn('Given up'),
          { title: ACTIONS, width: 170, cell: ({ id }) => <RowActions id={id} /> },
        ]}
      />
      {isReplaying && <ReplayDialog deadOnly scope={scope} onClose={() => setReplaying(false)} />}
    </Page>
  );
}

function RowActions({ id }: { id: string }): ReactNode {
  const { isOwner } = useSession();
  const navigate = useNavigate();
  const [isAsking, setAsking] = useState(false);
  // The event's page shows how it turns out.
  const replay = useButtonAction(
    () => api().call('replayDeadLetter', { path: { id } }),
    (delivery) => navigate(eventPath(delivery, delivery.id)),
  );
  return (
    <Group gap={6} justify="flex-end" wrap="nowrap">
      <Button size="compact-sm" fw={500} loading={replay.isPending} onClick={() => replay.mutate()}>
        Replay
      </Button>
      {isOwner && (
        <Button size="compact-sm" fw={500} onClick={() => setAsking(true)}>
          Discard
        </Button>
      )}
      {isAsking && (
        <Confirm
          title="Discard this dead letter?"
          label="Discard"
          action={() => api().call('discardDeadLetter', { path: { id } })}
          onClose={() => setAsking(false)}
        >
          Its delivery is cancelled. The event stays in the log.
        </Confirm>
      )}
    </Group>
  );
}
