/** How long receivers took to answer, accurate to about 12%. Null where nothing was tried. */
export class LatencyView {
  p50!: number | null;
  p95!: number | null;
  p99!: number | null;
}

export class CountsView {
  /** Tries that got a 2xx. */
  delivered!: number;
  /** Tries that did not. */
  failed!: number;
  /** In the totals: deliveries that wait for a retry now. In the series: retries that were scheduled then. */
  waiting_for_retry!: number;
  /** Deliveries that became dead letters. */
  dead!: number;
  latency_ms!: LatencyView;
}

export class StatsPointView extends CountsView {
  /** The start of its interval. */
  time!: Date;
}

export class StatsView {
  /** The range that was asked for, widened to whole minutes or hours. */
  since!: Date;
  until!: Date;
  interval_seconds!: number;
  totals!: CountsView;
  /** Oldest first, with no gaps. */
  series!: StatsPointView[];
}
