import { Box, Button, Group, Stack, Text, ThemeIcon, Title } from '@mantine/core';
import { IconCheck } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Subscription } from '../../api/types';
import { OFTEN_MS, useApi } from '../../api/use-api';
import { useSession } from '../../session/session';
import { shellQuote } from '../../text/curl';
import { subscriptionPath } from '../../text/paths';
import { CodeBlock } from '../../ui/CodeBlock';
import { Notice } from '../../ui/Notice';
import { Page } from '../../ui/Page';
import { Loaded } from '../../ui/states';
import { TestButton } from '../subscription/TestButton';

function publishCommand(subscription?: Subscription): string {
  const event = {
    tenant_id: subscription?.tenant_id ?? 'acme',
    event_id: 'first-event',
    event_type: subscription?.events[0]?.replace(/^\*$/, 'task.*').replace('*', 'created') ?? 'task.created',
    data: { title: 'Hello' },
  };
  return [
    `curl ${location.origin}/api/v1/events`,
    '--header "Authorization: Bearer $HOOKWRIGHT_API_KEY"',
    `--header 'Content-Type: application/json'`,
    `--data ${shellQuote(JSON.stringify(event))}`,
  ].join(' \\\n  ');
}

export function FirstSteps({ isDone, onLeave }: { isDone: boolean; onLeave: () => void }): ReactNode {
  const { isOwner, isAdmin } = useSession();
  const query = useApi('listSubscriptions', {}, { refetchInterval: 2 * OFTEN_MS });
  return (
    <Page title="Get your first delivery" about="It takes three steps.">
      {isDone && (
        <Box maw={760}>
          <Notice tone="good" action={<Button onClick={onLeave}>Go to the overview</Button>}>
            Your first event has a delivery.
          </Notice>
        </Box>
      )}
      <Loaded query={query}>
        {({ items }) => {
          const active = items.find(({ status }) => status === 'active');
          return (
            <Stack className="panel rows" gap={0} maw={760}>
              <Step number={1} title="Add a subscription" done={items.length > 0}>
                <Text c="dimmed">It names a URL, and the events that go there.</Text>
                {isOwner && !items.length && (
                  <div>
                    <Button component={Link} to="/subscriptions/new" variant="filled">
                      Add subscription
                    </Button>
                  </div>
                )}
              </Step>
              <Step number={2} title="Verify its URL" done={!!active}>
                <Text c="dimmed">The receiver returns a challenge, which proves that the URL is yours.</Text>
                {items[0] && !active && <Link to={subscriptionPath(items[0].id)}>Watch the verification</Link>}
              </Step>
              <Step number={3} title="Send an event" done={isDone}>
                <Text c="dimmed">A test will do, or a real event.</Text>
                {active && (
                  <div>
                    <TestButton subscription={active} />
                  </div>
                )}
                {isAdmin && (
                  <CodeBlock
                    title="Publish from a shell, with an admin or publisher key"
                    text={publishCommand(active)}
                  />
                )}
              </Step>
            </Stack>
          );
        }}
      </Loaded>
    </Page>
  );
}

function Step({
  number,
  title,
  done,
  children,
}: {
  number: number;
  title: string;
  done: boolean;
  children: ReactNode;
}): ReactNode {
  return (
    <Group p="lg" align="flex-start" wrap="nowrap">
      <ThemeIcon radius="xl" size={26} variant={done ? 'filled' : 'default'} fz="sm" fw={600}>
        {done ? <IconCheck size={15} role="img" aria-label="Done" /> : number}
      </ThemeIcon>
      <Stack gap={6} flex={1} miw={0}>
        <Title order={2}>{title}</Title>
        {children}
      </Stack>
    </Group>
  );
}
