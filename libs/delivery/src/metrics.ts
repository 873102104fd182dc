import { roughMsOfKey, SECOND } from '@hookwright/common';
import { Counter, Gauge, Histogram } from 'prom-client';
import type { Outcome } from './outcome.js';

// No label holds a tenant, a URL or an event type, so the number of series is fixed.

const delivered = new Counter({ name: 'hookwright_delivered_total', help: 'Tries by this process that got a 2xx.' });

const failed = new Counter({
  name: 'hookwright_failed_attempts_total',
  help: 'Tries by this process that failed, by the stage that failed.',
  labelNames: ['error'],
});
failed.inc({ error: 'http_status' }, 0);

const duration = new Histogram({
  name: 'hookwright_attempt_duration_seconds',
  help: 'How long receivers took.',
  buckets: [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 30],
});

const delay = new Histogram({
  name: 'hookwright_first_attempt_delay_seconds',
  help: "From an event's acceptance to the start of its first try.",
  buckets: [0.005, 0.01, 0.025, 0.1, 0.5, 1, 5, 30, 300, 3600],
});

export const inFlight = { count: 0 };

new Gauge({
  name: 'hookwright_requests_in_flight',
  help: 'Deliveries that this process is sending now.',
  collect(): void {
    this.set(inFlight.count);
  },
});

export function countOutcome({ error_code, duration_ms, trigger, started_ms, event_key }: Outcome): void {
  if (error_code) failed.inc({ error: error_code });
  else delivered.inc();
  duration.observe(duration_ms / SECOND);
  if (trigger === 'initial') delay.observe(Math.max(0, started_ms - roughMsOfKey(event_key)) / SECOND);
}
