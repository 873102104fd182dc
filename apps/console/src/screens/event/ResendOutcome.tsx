import { useQueryClient } from '@tanstack/react-query';
import { type ReactNode, useEffect } from 'react';
import type { Delivery } from '../../api/types';
import { OFTEN_MS } from '../../api/use-api';
import { Notice } from '../../ui/Notice';

export function ResendOutcome({ queued, now }: { queued: Delivery; now: Delivery }): ReactNode {
  const client = useQueryClient();
  const isWaiting = now.attempt_count <= queued.attempt_count;

  // A resend leaves the delivery's status as it is, so the event's page does not know to watch it.
  useEffect(() => {
    if (!isWaiting) return;
    const refresh = (): void =>
      void client.invalidateQueries({ queryKey: ['api', 'getEvent'] }, { cancelRefetch: false });
    const timer = setInterval(refresh, OFTEN_MS / 2);
    return () => clearInterval(timer);
  }, [client, isWaiting]);

  if (isWaiting) return <Notice tone="info">Queued. The receiver’s answer will appear here.</Notice>;
  if (now.last_error) return <Notice tone="bad">Resent, and it failed. {now.last_error.message}</Notice>;
  return <Notice tone="good">Resent, and delivered: the receiver answered {now.last_status_code}.</Notice>;
}
