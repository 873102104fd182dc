import { Box, Group } from '@mantine/core';
import { IconAlertCircle, IconCircleCheck, IconInfoCircle } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { messageOf } from '../api/errors';
import type { Tone } from './Badge';

const ICONS = {
  good: IconCircleCheck,
  warn: IconAlertCircle,
  bad: IconAlertCircle,
  info: IconInfoCircle,
  plain: IconInfoCircle,
};

export function Notice({ tone, action, children }: { tone: Tone; action?: ReactNode; children: ReactNode }): ReactNode {
  const Icon = ICONS[tone];
  return (
    <Group className="notice" data-tone={tone} role={tone === 'bad' ? 'alert' : 'status'} gap="xs" wrap="nowrap">
      <Icon size={16} aria-hidden />
      <Group flex={1} gap="xs">
        <Box flex="1 1 14rem" fz="sm">
          {children}
        </Box>
        {action}
      </Group>
    </Group>
  );
}

export function ErrorNotice({ error }: { error: Error | null }): ReactNode {
  return error && <Notice tone="bad">{messageOf(error)}</Notice>;
}
