import { DAY } from '@hookwright/common';

/** Counts are summed by the hour and, for a while, by the minute. */
export const FINE_STATS = { seconds: 60, keptMs: 2 * DAY };
export const COARSE_STATS = { seconds: 3600 };

/** The `subscription_key` of the rows that sum all subscriptions. */
export const ALL_SUBSCRIPTIONS = '0';
