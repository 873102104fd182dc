import { Group, Tooltip } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Attempt, Delivery, Subscription } from '../api/types';
import { humanize } from '../text/words';
import { Badge, type Tone } from './Badge';

export const DELIVERY_STATUSES: Record<Delivery['status'], [label: string, Tone]> = {
  succeeded: ['Delivered', 'good'],
  pending: ['Waiting', 'info'],
  dead: ['Dead', 'bad'],
  skipped: ['Skipped', 'warn'],
  cancelled: ['Cancelled', 'plain'],
};

export const SUBSCRIPTION_STATUSES: Record<Subscription['status'], [label: string, Tone]> = {
  active: ['Active', 'good'],
  pending_verification: ['Verifying', 'info'],
  failed: ['Unverified', 'bad'],
  disabled: ['Disabled', 'plain'],
};

export const optionsOf = (statuses: Record<string, [string, Tone]>): { value: string; label: string }[] =>
  Object.entries(statuses).map(([value, [label]]) => ({ value, label }));

export function DeliveryBadge({ delivery }: { delivery: Delivery }): ReactNode {
  if (delivery.status === 'pending' && delivery.last_error) return <Badge tone="warn">Retrying</Badge>;
  const [label, tone] = DELIVERY_STATUSES[delivery.status];
  return <Badge tone={tone}>{label}</Badge>;
}

export function AnswerBadge({ status_code, error }: Pick<Attempt, 'status_code' | 'error'>): ReactNode {
  return <Badge tone={error ? 'bad' : 'good'}>{status_code ?? humanize(error?.code ?? 'ok')}</Badge>;
}

export function SubscriptionBadges({ subscription }: { subscription: Subscription }): ReactNode {
  const { status, status_reason, paused, health } = subscription;
  const [label, tone] = SUBSCRIPTION_STATUSES[status];
  return (
    <Group gap={4} wrap="nowrap">
      <Tooltip label={status_reason} multiline maw={320}>
        <span>
          <Badge tone={tone}>{label}</Badge>
        </span>
      </Tooltip>
      {paused && <Badge tone="warn">Paused</Badge>}
      {status === 'active' && health !== 'healthy' && (
        <Badge tone={health === 'down' ? 'bad' : 'warn'}>{humanize(health)}</Badge>
      )}
    </Group>
  );
}
