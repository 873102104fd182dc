import type { Statement } from '@hookwright/database';

/**
 * Makes a chunk of the retries that lane $1's outage caused due now. `scheduled_at` remembers when each was really
 * due, so that a try which fails before then costs it nothing. Gives a row if it found any.
 */
export const BRING_FORWARD: Statement = {
  name: 'bring-forward',
  text: `
    with moved as (
      update pending set scheduled_at = due_at, due_at = now(), after_outage = false where ctid = any(array(
        select ctid from pending
        where subscription_key = $1 and background and due_at > now() and due_at < 'infinity' and after_outage
        order by due_at limit 2000 for no key update skip locked))
      returning 1
    )
    select from moved limit 1`,
};
