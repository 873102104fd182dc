import type { SubscriptionKey } from '@hookwright/common';
import type { Sql } from '@hookwright/database';

/** The reserved tenant whose events are the alerts. */
export const OPERATOR_TENANT = '_operator';

export const ALERTS = {
  'subscription.down': 'A receiver stopped answering. Its deliveries are held while it is probed.',
  'subscription.recovered': 'A receiver that was down answers again.',
  'subscription.disabled': 'A subscription was disabled automatically.',
  'subscription.verification_failed': 'A URL did not answer its challenges.',
  'deliveries.dead': 'Deliveries became dead letters. `count` says how many since the last such alert.',
} as const;

export type AlertType = keyof typeof ALERTS;

/** Leaves an alert for a worker to publish. Pass the transaction that makes the change it reports. */
export async function raiseAlert(sql: Sql, type: AlertType, subscriptionKey: SubscriptionKey): Promise<void> {
  await sql.query('insert into alerts (type, subscription_key) values ($1, $2)', [type, subscriptionKey]);
}
