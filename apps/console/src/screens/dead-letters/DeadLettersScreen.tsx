import type { Schemas } from '@hookwright/sdk';
import { Button, Group, Text } from '@mantine/core';
import { IconDownload } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { Link, useNavigate } from 'react-router';
import { api } from '../../api/client';
import { useList } from '../../api/use-list';
import { EventTypeFilter, FilterBar, LinkedFilter, TenantFilter } from '../../filters/FilterBar';
import { useFilters } from '../../filters/use-filters';
import { useSession } from '../../session/session';
import { eventPath } from '../../text/paths';
import { targetOf } from '../../text/words';
import { ActionButton, ConfirmButton, IN_ROW } from '../../ui/buttons';
import { tenantColumn, timeColumn } from '../../ui/columns';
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
  const isEmpty = !list.data?.length;

  return (
    <Page
      title="Dead letters"
      about="Deliveries that were given up. Mend the cause, then replay them."
      actions={
        <>
          <ActionButton
            leftSection={<IconDownload size={14} />}
            disabled={isEmpty}
            action={() => exportDeadLetters(scope)}
          >
            Export CSV
          </ActionButton>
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
  return (
    <Group gap={6} justify="flex-end" wrap="nowrap">
      <ActionButton
        {...IN_ROW}
        action={() => api().call('replayDeadLetter', { path: { id } })}
        // The event's page shows how it turns out.
        onDone={(delivery) => navigate(eventPath(delivery, delivery.id))}
      >
        Replay
      </ActionButton>
      {isOwner && (
        <ConfirmButton
          inRow
          text="Discard"
          title="Discard this dead letter?"
          label="Discard"
          action={() => api().call('discardDeadLetter', { path: { id } })}
        >
          Its delivery is cancelled. The event stays in the log.
        </ConfirmButton>
      )}
    </Group>
  );
}
