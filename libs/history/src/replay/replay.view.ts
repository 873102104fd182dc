export class ReplayView {
  /** Null for a dry run. */
  id!: string | null;
  /** It is `completed` when each of its deliveries has had its first new try. Failures then go on retrying. */
  status!: 'running' | 'completed' | 'cancelled' | 'dry_run';
  /** How many deliveries it covers. While a backfill for a filter or a version runs, this is an upper bound. */
  total!: number;
  done!: number;
  select!: 'dead' | 'missed' | 'all';
  since!: Date;
  until!: Date;
  event_type!: string | null;
  cause!: string | null;
  backfill!: boolean;
  tenant_id!: string | null;
  subscription_id!: string | null;
  created_at!: Date;
}

export class ReplayPage {
  items!: ReplayView[];
  next_cursor!: string | null;
}
