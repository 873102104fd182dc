import { Button, Checkbox, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { api } from '../../api/client';
import type { Subscription } from '../../api/types';
import { useAction } from '../../api/use-action';
import { useSession } from '../../session/session';
import { ActionButton } from '../../ui/buttons';
import { Dialog } from '../../ui/Dialog';
import { Notice } from '../../ui/Notice';

interface Props {
  subscription: Subscription;
}

/** What keeps a subscription from getting events, with the step that mends it. */
export function StatusNotice({ subscription }: Props): ReactNode {
  const { isOwner } = useSession();
  const { id, status, status_reason, paused, health } = subscription;
  const resume = (): Promise<unknown> => api().call('updateSubscription', { path: { id }, body: { paused: false } });

  if (status === 'disabled') {
    const mayEnable = isOwner || subscription.disabled_automatically;
    return (
      <Notice tone="warn" action={mayEnable && <EnableButton id={id} />}>
        {status_reason} {!mayEnable && 'Only the subscriber or an admin can enable it.'}
      </Notice>
    );
  }
  if (status !== 'active')
    return (
      <Notice tone="warn" action={<VerifyButton id={id} />}>
        {status_reason}
      </Notice>
    );
  if (paused) {
    return (
      <Notice tone="warn" action={isOwner && <ActionButton action={resume}>Resume</ActionButton>}>
        The subscription is paused. Its deliveries wait until it is resumed.
      </Notice>
    );
  }
  return (
    health === 'down' && (
      <Notice tone="warn">The receiver is down. Deliveries are held, and go out when it answers again.</Notice>
    )
  );
}

export function VerifyButton({ id }: { id: string }): ReactNode {
  return <ActionButton action={() => api().call('verifySubscription', { path: { id } })}>Verify now</ActionButton>;
}

function EnableButton({ id }: { id: string }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const [replay, setReplay] = useState(false);
  const enable = useAction(
    () => api().call('enableSubscription', { path: { id }, body: { replay } }),
    () => setAsking(false),
  );
  return (
    <>
      <Button onClick={() => setAsking(true)}>Enable</Button>
      {isAsking && (
        <Dialog
          title="Enable this subscription?"
          onClose={() => setAsking(false)}
          state={enable}
          submit={{ label: 'Enable', run: enable.mutate }}
        >
          <Text>It will get new events again.</Text>
          <Checkbox
            label="Also send everything that it missed"
            checked={replay}
            onChange={(event) => setReplay(event.target.checked)}
          />
        </Dialog>
      )}
    </>
  );
}
