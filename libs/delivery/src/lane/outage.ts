import { HOUR, MINUTE, SECOND } from '@hookwright/common';

/** A run of failures that look like a receiver being down, with no answer between. */
export interface Outage {
  since: number;
  failures: number;
  down: boolean;
  probes: number;
  lastProbeAt: number;
}

/** Either this many failures in a row, or failures for this long, mean that the receiver is down. */
const DOWN_AFTER_FAILURES = 10;
const DOWN_AFTER_MS = 25 * SECOND;

// With the longest timeout on top, these keep the promise to notice a return within one minute, or within five.
const LONGEST_GAP_MS = 25 * SECOND;
const LONGEST_GAP_AFTER_AN_HOUR_MS = 4 * MINUTE;

export const beginOutage = (now: number): Outage => ({
  since: now,
  failures: 0,
  down: false,
  probes: 0,
  lastProbeAt: now,
});

export function countFailure(outage: Outage, now: number): void {
  outage.failures++;
  if (outage.down || (outage.failures < DOWN_AFTER_FAILURES && now - outage.since < DOWN_AFTER_MS)) return;
  outage.down = true;
  outage.lastProbeAt = now;
}

function probeGapMs({ since, down, probes, lastProbeAt }: Outage): number {
  const longest = lastProbeAt - since > HOUR ? LONGEST_GAP_AFTER_AN_HOUR_MS : LONGEST_GAP_MS;
  return down ? Math.min(SECOND * 2 ** Math.min(probes, 10), longest) : longest;
}

export const nextProbeAt = (outage: Outage): number => outage.lastProbeAt + probeGapMs(outage);

/** The receiver may only be choking on certain events, so a new event is tried ten times sooner than an old one. */
export const newEventGapMs = (outage: Outage): number => Math.max(SECOND, probeGapMs(outage) / 10);

export function countProbe(outage: Outage, now: number): void {
  outage.probes++;
  outage.lastProbeAt = now;
}
