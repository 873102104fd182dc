import type { SubscriptionView } from '@hookwright/subscriptions';

export class AttentionView {
  /** Worst first: down, switched off by Hookwright, with dead letters, failing. At most 20. */
  items!: SubscriptionView[];
}

export class SparklineView {
  subscription_id!: string;
  /** For each of the last 24 hours, oldest first. */
  delivered!: number[];
  failed!: number[];
}

export class SparklinesView {
  items!: SparklineView[];
}

export class CauseView {
  /** `http_` and a status, an error's `code`, `subscription_inactive` or `expired`. Lists and replays take it as `cause`. */
  cause!: string;
  count!: number;
  newest_at!: Date;
}

export class CausesView {
  /** The most frequent first. */
  items!: CauseView[];
}
