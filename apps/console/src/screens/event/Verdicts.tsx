import { Button, Group, Stack, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import type { Delivery, Event } from '../../api/types';
import { useFilters } from '../../filters/use-filters';
import { subscriptionPath } from '../../text/paths';
import { humanize, targetOf } from '../../text/words';
import { Badge } from '../../ui/Badge';
import { Section } from '../../ui/Page';
import { Empty } from '../../ui/states';
import { DeliveryCard } from './DeliveryCard';

const WORST_FIRST: Delivery['status'][] = ['dead', 'skipped', 'pending', 'cancelled', 'succeeded'];
const STEP = 10;

/** What became of the event at each of the tenant's subscriptions. */
export function Verdicts({ event: { deliveries, not_sent_to } }: { event: Event }): ReactNode {
  const { params } = useFilters();
  const [shown, setShown] = useState(STEP);
  // Fixed on arrival, so that a card does not move away when a resend mends it.
  const [ranks] = useState(
    () => new Map(deliveries.map(({ id, status }) => [id, id === params.delivery ? -1 : WORST_FIRST.indexOf(status)])),
  );
  const sorted = deliveries.toSorted((one, other) => (ranks.get(one.id) ?? 0) - (ranks.get(other.id) ?? 0));

  return (
    <Stack gap="lg">
      <Section title="Deliveries">
        {sorted.slice(0, shown).map((delivery) => (
          <DeliveryCard key={delivery.id} delivery={delivery} />
        ))}
        {!deliveries.length && (
          <div className="panel">
            <Empty title="This event was sent to nobody">
              {not_sent_to.length
                ? 'No subscription took it. The reasons are below.'
                : 'There is no subscription to send it to.'}
            </Empty>
          </div>
        )}
      </Section>
      {not_sent_to.length > 0 && (
        <Section
          title="Not sent to"
          about="To send it after all, change the subscription if need be, and replay with a backfill."
        >
          <div className="panel rows">
            {not_sent_to.slice(0, shown).map((other) => (
              <Stack key={other.subscription_id} gap={4} px="md" py="sm">
                <Group gap="xs" wrap="nowrap">
                  <Badge>{humanize(other.reason)}</Badge>
                  <Link to={subscriptionPath(other.subscription_id)}>{targetOf(other)}</Link>
                </Group>
                <Text size="sm">{other.summary}</Text>
              </Stack>
            ))}
          </div>
        </Section>
      )}
      {shown < Math.max(deliveries.length, not_sent_to.length) && (
        <Button onClick={() => setShown(shown + 5 * STEP)}>Show more</Button>
      )}
    </Stack>
  );
}
