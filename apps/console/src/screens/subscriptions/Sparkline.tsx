import type { Schemas } from '@hookwright/sdk';
import type { ReactNode } from 'react';
import { number } from '../../text/words';

const HEIGHT = 22;
const STEP = 4;

const sum = (values: number[]): string => number(values.reduce((total, value) => total + value, 0));

export function Sparkline({ counts }: { counts?: Schemas['SparklineView'] }): ReactNode {
  if (!counts) return null;
  const { delivered, failed } = counts;
  const tries = delivered.map((value, hour) => value + failed[hour]!);
  const top = Math.max(1, ...tries);
  const bars = (values: number[]): string =>
    values
      .map((value, hour) => `M${hour * STEP + 1.5} ${HEIGHT}v-${value && Math.max(2, (HEIGHT * value) / top)}`)
      .join('');
  return (
    <svg width={tries.length * STEP} height={HEIGHT} strokeWidth={3} display="block" role="img">
      <title>{`${sum(delivered)} delivered, ${sum(failed)} failed`}</title>
      <path d={`M0 ${HEIGHT}h${tries.length * STEP}`} stroke="var(--line)" />
      <path d={bars(tries)} stroke="var(--bar-good)" />
      <path d={bars(failed)} stroke="var(--bar-bad)" />
    </svg>
  );
}
