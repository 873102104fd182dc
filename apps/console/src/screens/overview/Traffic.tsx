import type { Schemas } from '@hookwright/sdk';
import { Box, ColorSwatch, Grid, Group, SimpleGrid, Stack, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '../../api/client';
import { SELDOM_MS } from '../../api/use-api';
import { timesOf } from '../../filters/range';
import { useFilters } from '../../filters/use-filters';
import { duration, number } from '../../text/words';
import { Bars, type Series } from '../../ui/Bars';
import { Loaded } from '../../ui/states';

type Counts = Schemas['CountsView'];

const DELIVERED: Series<Counts> = {
  name: 'Delivered',
  color: 'var(--bar-good)',
  valueOf: (counts) => counts.delivered,
};
const FAILED: Series<Counts> = { name: 'Failed tries', color: 'var(--bar-bad)', valueOf: (counts) => counts.failed };
const WAITING: Series<Counts> = {
  name: 'Waiting for retry',
  color: 'var(--bar-warn)',
  valueOf: (counts) => counts.waiting_for_retry,
};
const DEAD: Series<Counts> = { name: 'Dead', color: 'var(--bar-dead)', valueOf: (counts) => counts.dead };
const LATENCY: Series<Counts> = {
  name: '95th percentile',
  color: 'var(--bar-info)',
  valueOf: (counts) => counts.latency_ms.p95 ?? 0,
};

export function Traffic({ subscription }: { subscription?: string }): ReactNode {
  const { params, tenant } = useFilters();
  const scope = { tenant_id: tenant, subscription_id: subscription };
  const query = useQuery({
    queryKey: ['api', 'getStats', scope, params.range, params.since, params.until],
    queryFn: () => api().call('getStats', { query: { ...scope, ...timesOf(params) } }),
    refetchInterval: SELDOM_MS,
  });
  return (
    <Loaded query={query}>
      {({ totals, series: points }) => (
        <Stack>
          <SimpleGrid cols={{ base: 2, md: 4 }}>
            {[DELIVERED, FAILED, WAITING, DEAD].map(({ name, color, valueOf }) => (
              <Box key={name} className="panel" px="md" py="sm" role="group" aria-label={name}>
                <Group gap={6} wrap="nowrap">
                  <ColorSwatch color={color} size={8} withShadow={false} />
                  <Text size="sm" c="dimmed">
                    {name}
                  </Text>
                </Group>
                <Text fz={24} fw={650}>
                  {number(valueOf(totals))}
                </Text>
              </Box>
            ))}
          </SimpleGrid>
          <Grid>
            <Chart title="Tries" note={successRate(totals)} span={6}>
              <Bars label="Delivered and failed tries" points={points} series={[DELIVERED, FAILED]} format={number} />
            </Chart>
            <Chart title="Retries and dead letters" note="As they arose" span={3}>
              <Bars label="Retries and dead letters" points={points} series={[WAITING, DEAD]} format={number} />
            </Chart>
            <Chart title="Response time" note={percentiles(totals)} span={3}>
              <Bars label="95th percentile of response time" points={points} series={[LATENCY]} format={duration} />
            </Chart>
          </Grid>
        </Stack>
      )}
    </Loaded>
  );
}

function successRate({ delivered, failed }: Counts): string {
  if (!delivered && !failed) return 'None in this time';
  // Rounded down, so that 100% means no failure.
  return `${Math.floor((1000 * delivered) / (delivered + failed)) / 10}% succeeded`;
}

const percentiles = ({ latency_ms: { p50, p95 } }: Counts): string => `Median ${duration(p50)} · p95 ${duration(p95)}`;

function Chart({
  title,
  note,
  span,
  children,
}: {
  title: string;
  note: string;
  span: number;
  children: ReactNode;
}): ReactNode {
  return (
    <Grid.Col span={{ base: 12, xs: span * 2, lg: span }}>
      <Box className="panel" px="md" py="sm" h="100%">
        <Text fw={600}>{title}</Text>
        <Text size="sm" c="dimmed" mb="xs">
          {note}
        </Text>
        {children}
      </Box>
    </Grid.Col>
  );
}
