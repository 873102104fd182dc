import { Button, Group, Stack, Text } from '@mantine/core';
import { IconRefresh } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/client';
import { useSubscription } from '../../api/queries';
import type { Delivery } from '../../api/types';
import { useAction } from '../../api/use-action';
import { subscriptionPath } from '../../text/paths';
import { targetOf } from '../../text/words';
import { ErrorNotice } from '../../ui/Notice';
import { DeliveryBadge } from '../../ui/status';
import { Time } from '../../ui/Time';
import { StatusNotice } from '../subscription/StatusNotice';
import { Attempts } from './Attempts';
import { ResendOutcome } from './ResendOutcome';

export function DeliveryCard({ delivery }: { delivery: Delivery }): ReactNode {
  const { id, status, reason, last_error, last_attempt_at, next_attempt_at } = delivery;
  const resend = useAction(() => api().call('resendDelivery', { path: { id } }));
  const isDeleted = reason === 'subscription_deleted';
  const isDelivered = status === 'succeeded' && !last_error;

  return (
    <article className="panel rows" aria-label={targetOf(delivery)}>
      <Stack gap="xs" px="md" py="sm">
        <Group gap="xs" wrap="nowrap">
          <DeliveryBadge delivery={delivery} />
          <Text component="div" flex={1} fw={500}>
            {isDeleted ? (
              targetOf(delivery)
            ) : (
              <Link to={subscriptionPath(delivery.subscription_id)}>{targetOf(delivery)}</Link>
            )}
          </Text>
          {!isDeleted && reason !== 'version_missing' && (
            <Button
              flex="none"
              leftSection={<IconRefresh size={14} />}
              loading={resend.isPending}
              onClick={() => resend.mutate()}
            >
              Resend
            </Button>
          )}
        </Group>
        <Text>
          {isDelivered ? (
            <>
              Delivered at <Time value={last_attempt_at} />.
            </>
          ) : (
            delivery.summary
          )}
          {next_attempt_at && (
            <>
              {' '}
              The next try is at <Time value={next_attempt_at} />.
            </>
          )}
        </Text>
        {status !== 'succeeded' && status !== 'cancelled' && <Obstacle subscription={delivery.subscription_id} />}
        <ErrorNotice error={resend.error} />
        {resend.data && <ResendOutcome queued={resend.data} now={delivery} />}
      </Stack>
      {delivery.attempt_count > 0 && <Attempts delivery={delivery} />}
    </article>
  );
}

/** Whatever about the subscription must be mended first. */
function Obstacle({ subscription }: { subscription: string }): ReactNode {
  const { data } = useSubscription(subscription);
  return data && <StatusNotice subscription={data} />;
}
