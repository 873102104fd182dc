import { Tooltip } from '@mantine/core';
import type { ReactNode } from 'react';
import { fromNow, localTime, utcTime } from '../text/time';

export function Time({ value }: { value: string | null }): ReactNode {
  if (!value) return 'Never';
  return (
    <Tooltip label={<UtcAndAge value={value} />}>
      <time dateTime={value}>{localTime(value)}</time>
    </Tooltip>
  );
}

function UtcAndAge({ value }: { value: string }): ReactNode {
  return `${utcTime(value)} · ${fromNow(value)}`;
}
