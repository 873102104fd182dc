import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { AuditEntry } from '../../api/types';
import type { List } from '../../api/use-list';
import { subscriptionPath } from '../../text/paths';
import { humanize } from '../../text/words';
import { tenantColumn, timeColumn } from '../../ui/columns';
import { PagedTable } from '../../ui/PagedTable';
import { Empty } from '../../ui/states';

const textOf = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

function valueOf(value: unknown): string {
  const isChange = typeof value === 'object' && value !== null && 'from' in value && 'to' in value;
  return isChange ? `${textOf(value.from)} → ${textOf(value.to)}` : textOf(value);
}

function Details({ entry, withTarget }: { entry: AuditEntry; withTarget?: boolean }): ReactNode {
  const { action, target, details } = entry;
  return (
    <>
      {withTarget && (
        <code>{action.startsWith('subscription.') ? <Link to={subscriptionPath(target)}>{target}</Link> : target}</code>
      )}
      {Object.entries(details)
        .filter(([, value]) => value !== null)
        .map(([name, value]) => (
          <Text key={name} size="xs" c="dimmed">
            {humanize(name)}: {valueOf(value)}
          </Text>
        ))}
    </>
  );
}

export function AuditTable({ list, withTarget }: { list: List<AuditEntry>; withTarget?: boolean }): ReactNode {
  return (
    <PagedTable
      label="Changes"
      list={list}
      keyOf={({ id }) => id}
      empty={<Empty title="Nothing has been changed yet" />}
      columns={[
        {
          title: 'What',
          width: 220,
          cell: ({ action, actor }) => (
            <>
              {humanize(action)}
              <Text size="xs" c="dimmed">
                by {actor.name}
              </Text>
            </>
          ),
        },
        { title: 'Details', cell: (entry) => <Details entry={entry} withTarget={withTarget} /> },
        !!withTarget && tenantColumn,
        timeColumn('When'),
      ]}
    />
  );
}
