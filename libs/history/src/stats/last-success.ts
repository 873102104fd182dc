import { COARSE_STATS, FINE_STATS } from './grains.js';

/**
 * SQL for a key above those of all the events that a subscription has received. Each success is tallied by the
 * statement that records it, and its hour is kept for at least a day.
 */
export function keyAfterLastSuccess(subscriptionKey: string): string {
  const succeeded = `subscription_key = ${subscriptionKey} and delivered > 0`;
  const endOfLast = ({ seconds }: { seconds: number }): string => `(
    select at + interval '${seconds} seconds' from stats where ${succeeded} and seconds = ${seconds} order by at desc limit 1)`;
  return `(select key_at(greatest(
    (select max(at) + interval '1 second' from tallies where ${succeeded}),
    coalesce(${endOfLast(FINE_STATS)}, ${endOfLast(COARSE_STATS)}, now() - interval '1 day'))))`;
}
