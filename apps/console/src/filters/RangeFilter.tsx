import { NativeSelect, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Params } from '../text/paths';
import { fromInputTime, toInputTime } from '../text/time';
import { RANGES, timesOf } from './range';
import { useFilters } from './use-filters';

interface RangeInputProps {
  value: Params;
  onChange: (changes: Params) => void;
  /** The range that holds when none is chosen; without it, any time. */
  fallback?: string;
}

export function RangeInput({ value, onChange, fallback }: RangeInputProps): ReactNode {
  const isCustom = !value.range && !!(value.since ?? value.until);

  function choose(range: string): void {
    if (range === 'custom') onChange({ range: null, since: timesOf({ range: value.range ?? '24h' }).since });
    else onChange({ range: range || null, since: null, until: null });
  }

  const end = (name: 'since' | 'until', label: string): ReactNode => (
    <TextInput
      size="xs"
      type="datetime-local"
      aria-label={label}
      max="9999-12-31T23:59"
      defaultValue={toInputTime(value[name] ?? undefined)}
      onChange={({ target }) => target.validity.valid && onChange({ [name]: fromInputTime(target.value) })}
    />
  );

  return (
    <>
      <NativeSelect
        size="xs"
        aria-label="Time range"
        value={isCustom ? 'custom' : (value.range ?? fallback ?? '')}
        onChange={(event) => choose(event.target.value)}
        data={[
          ...(fallback ? [] : [{ value: '', label: 'Any time' }]),
          ...RANGES.map(({ value, label }) => ({ value, label })),
          { value: 'custom', label: 'Between…' },
        ]}
      />
      {isCustom && end('since', 'From')}
      {isCustom && end('until', 'Until')}
    </>
  );
}

export function RangeFilter({ fallback }: { fallback?: string }): ReactNode {
  const { params, set } = useFilters();
  return <RangeInput value={params} onChange={set} fallback={fallback} />;
}
