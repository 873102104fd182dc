import { Box, Group, Text, Tooltip } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { localMinute } from '../text/time';

export interface Series<Point> {
  name: string;
  color: string;
  valueOf: (point: Point) => number;
}

interface BarsProps<Point> {
  label: string;
  points: Point[];
  /** Stacked, the first at the bottom. */
  series: Series<Point>[];
  format: (value: number) => string;
}

export function Bars<Point extends { time: string }>({ label, points, series, format }: BarsProps<Point>): ReactNode {
  const [hovered, setHovered] = useState<Point>();
  const top = Math.max(0, ...points.map((point) => series.reduce((sum, { valueOf }) => sum + valueOf(point), 0)));
  const ends = [points[0], points.at(-1)].map((point) => point && localMinute(point.time));
  const tip = hovered && (
    <>
      <b>{localMinute(hovered.time)}</b>
      {series.map(({ name, valueOf }) => (
        <div key={name}>
          {name}: {format(valueOf(hovered))}
        </div>
      ))}
    </>
  );
  return (
    <Box role="img" aria-label={`${label} from ${ends.join(' to ')}, at most ${format(top)}`}>
      <Text size="xs" c="dimmed" style={{ borderBottom: '1px dashed var(--line)' }}>
        {format(top)}
      </Text>
      <Tooltip.Floating label={tip} fz="xs">
        <div className="bars" style={{ height: 120, gap: points.length > 60 ? 0 : undefined }}>
          {points.map((point) => (
            <div key={point.time} onMouseEnter={() => setHovered(point)}>
              {series.map(
                ({ name, color, valueOf }) =>
                  valueOf(point) > 0 && (
                    <div
                      key={name}
                      style={{ height: `${(100 * valueOf(point)) / top}%`, minHeight: 2, background: color }}
                    />
                  ),
              )}
            </div>
          ))}
        </div>
      </Tooltip.Floating>
      <Group justify="space-between" mt={4} fz="xs" c="dimmed">
        <span>{ends[0]}</span>
        <span>{ends[1]}</span>
      </Group>
    </Box>
  );
}
