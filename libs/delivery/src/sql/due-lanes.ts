import type { Statement } from '@hookwright/database';

/** A lane is claimed this long before its work is due, so that the work starts on time between two sweeps. */
export const SWEEP_AHEAD_MS = 1000;

const SOON = `now() + interval '${SWEEP_AHEAD_MS} ms'`;

/** Given `heads`, the earliest pending rows of some lanes: those lanes that worker $1 could take and should. */
const DUE = `
  select distinct h.subscription_key from heads h,
    lateral (select * from lanes l where l.subscription_key = h.subscription_key limit 1) l,
    lateral (select * from subscriptions s where s.key = h.subscription_key limit 1) s
  where (l.owner is null or l.owner = $1) and case
    when s.status in ('failed', 'disabled', 'deleted') then true
    when s.status = 'active' and not s.paused and s.transport = 'push' then
      l.not_before <= ${SOON} and least(h.due_at, l.probe_at) <= ${SOON} or (l.pace->>'epoch')::int < s.epoch
    end`;

/**
 * `heads`: each lane's earliest live row and earliest background row. It hops through the index from lane to lane, so
 * a lane with a million rows costs what one with a single row does.
 */
export const LANE_HEADS = `
  with recursive heads as (
    (select subscription_key, background, due_at from pending order by 1, 2, 3 limit 1)
    union all
    select following.* from heads h, lateral (
      select subscription_key, background, due_at from pending p
      where (p.subscription_key, p.background) > (h.subscription_key, h.background) order by 1, 2, 3 limit 1) following
  )`;

export const DUE_LANES: Statement = {
  name: 'due-lanes',
  text: `${LANE_HEADS} ${DUE}`,
};

/** The same, among the lanes $2. */
export const DUE_AMONG: Statement = {
  name: 'due-among',
  text: `
    with heads as (
      select head.* from unnest($2::bigint[]) key, unnest(array[false, true]) kind, lateral (
        select subscription_key, due_at from pending where subscription_key = key and background = kind order by due_at limit 1) head
    ) ${DUE}`,
};
