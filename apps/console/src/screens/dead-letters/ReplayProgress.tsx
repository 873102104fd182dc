import { Box, Group, Progress, Stack, Text } from '@mantine/core';
import { useQueryClient } from '@tanstack/react-query';
import { type ReactNode, useEffect } from 'react';
import { api } from '../../api/client';
import type { Replay } from '../../api/types';
import { OFTEN_MS, SELDOM_MS, useApi } from '../../api/use-api';
import { useFilters } from '../../filters/use-filters';
import { number } from '../../text/words';
import { ActionButton } from '../../ui/buttons';

const HEADINGS: Record<string, string> = {
  running: 'Replaying',
  completed: 'Replay finished',
  cancelled: 'Replay stopped',
};

export function ReplayProgress({ started }: { started: Replay }): ReactNode {
  const path = { id: started.id! };
  const client = useQueryClient();
  const { data = started } = useApi(
    'getReplay',
    { path },
    { refetchInterval: ({ state }) => state.data?.status === 'running' && OFTEN_MS },
  );
  const { status, done, total } = data;

  useEffect(() => {
    if (status !== 'running') void client.invalidateQueries({ queryKey: ['api'] });
  }, [client, status]);

  return (
    <Stack gap={6}>
      <Group justify="space-between">
        <Text role="status">
          <b>{HEADINGS[status]}:</b> {number(done)} of {number(total)} tried
        </Text>
        {status === 'running' && <ActionButton action={() => api().call('cancelReplay', { path })}>Stop</ActionButton>}
      </Group>
      <Progress aria-label="Progress of the replay" value={total ? (100 * done) / total : 100} />
      <Text size="xs" c="dimmed">
        Any that fail are retried on a fresh schedule. The replay goes on if you leave.
      </Text>
    </Stack>
  );
}

export function RunningReplays(): ReactNode {
  const { data } = useApi(
    'listReplays',
    { query: { tenant_id: useFilters().tenant, limit: 10 } },
    { refetchInterval: SELDOM_MS },
  );
  return data?.items
    .filter(({ status }) => status === 'running')
    .map((replay) => (
      <Box key={replay.id} className="panel" p="md">
        <ReplayProgress started={replay} />
      </Box>
    ));
}
