import type { Statement } from '@hookwright/database';

/**
 * Makes a chunk of the retries that lane $1's outage caused due now. `scheduled_at` remembers when each was really
 * due, so that a try which fails before then costs it nothing. Gives a row if it found any.
 */
export const BRING_FORWARD: Statement = {
  name: 'bring-forward',
  text: `
    with chosen as materialized (
      select event_key from pending
      where subscription_key = $1 and background and due_at > now() and due_at < 'infinity' and after_outage
      order by due_at limit 2000 for no key update skip locked
    ), moved as (
      update pending p set scheduled_at = p.due_at, due_at = now(), after_outage = false
      from chosen c where (p.event_key, p.subscription_key, p.ticket) = (c.event_key, $1, 0)
    )
    select from chosen limit 1`,
};
