import { Tenants, type Caller } from '@hookwright/access';
import { audit } from '@hookwright/audit';
import { dateOf, idOf, invalid, keyAt, keyOf, notFound, timeOfKey, type Key } from '@hookwright/common';
import {
  Database,
  entityPage,
  Replay,
  Tenant,
  type PageQuery,
  type Scope,
  type Sql,
  type Subscription,
} from '@hookwright/database';
import { requireActive, SubscriptionStore } from '@hookwright/subscriptions';
import { Injectable } from '@nestjs/common';
import { countReplay } from './count-replay.js';
import type { ReplayPage, ReplayView } from './replay.view.js';

export interface ReplayInput {
  select: Replay['selection'];
  since: string;
  until?: string | null;
  event_type?: string | null;
  cause?: string | null;
  backfill?: boolean;
  dry_run?: boolean;
  subscription_id?: string;
  tenant_id?: string;
  all_tenants?: boolean;
}

interface Target {
  tenant: Tenant | null;
  subscription?: Subscription;
}

const show = (replay: Replay, untried: number): ReplayView => ({
  id: replay.key ? idOf('replay', replay.key) : null,
  status: replay.key ? replay.status : 'dry_run',
  total: Math.max(replay.total, replay.queued),
  done: Math.max(0, replay.queued - untried),
  select: replay.selection,
  since: timeOfKey(replay.since_key),
  until: timeOfKey(replay.until_key),
  event_type: replay.event_type,
  cause: replay.cause,
  backfill: replay.backfill,
  tenant_id: replay.tenant?.id ?? null,
  subscription_id: replay.subscription_key && idOf('subscription', replay.subscription_key),
  created_at: replay.key ? timeOfKey(replay.key) : new Date(),
});

/** Starts, shows and cancels bulk replays. Workers carry them out, through `ReplayFeeder`. */
@Injectable()
export class Replays {
  constructor(
    private readonly database: Database,
    private readonly subscriptions: SubscriptionStore,
    private readonly tenants: Tenants,
  ) {}

  async start(caller: Caller, input: ReplayInput): Promise<ReplayView> {
    if (input.until && dateOf(input.until) < dateOf(input.since)) throw invalid('until', 'must not be before since');
    const target = await this.targetOf(caller, input);
    if (target.subscription) requireActive(target.subscription);
    return this.create(caller, target, input);
  }

  /** Everything that a subscription, just enabled, has missed. */
  startMissed(caller: Caller, subscription: Subscription): Promise<ReplayView> {
    return this.create(
      caller,
      { tenant: subscription.tenant, subscription },
      { select: 'missed', since: new Date(0).toISOString() },
    );
  }

  async list(scope: Scope, query: PageQuery): Promise<ReplayPage> {
    const page = await entityPage(scope.selectWithShared(this.database, Replay, 'replay'), query, (replay) => replay);
    return { ...page, items: await this.showAll(page.items) };
  }

  async get(scope: Scope, key: Key<'replay'>): Promise<ReplayView> {
    return (await this.showAll([await this.find(scope, key, this.database)]))[0]!;
  }

  /** What has been queued already, a second's worth or so for each subscription, is still sent. */
  async cancel(caller: Caller, key: Key<'replay'>): Promise<ReplayView> {
    await this.database.transaction(async (sql) => {
      const { tenant_key: tenantKey } = await this.find(caller.scope, key, sql);
      await sql.query('delete from replay_parts where replay_key = $1', [key]);
      const { affected } = await sql.manager.update(Replay, { key, status: 'running' }, { status: 'cancelled' });
      if (affected) await audit(sql, caller, { action: 'replay.cancelled', target: idOf('replay', key), tenantKey });
    });
    return this.get(caller.scope, key);
  }

  private async targetOf(caller: Caller, { subscription_id, tenant_id, all_tenants }: ReplayInput): Promise<Target> {
    if (all_tenants) {
      caller.mustBeAdmin('replay for all tenants');
      if (subscription_id ?? tenant_id)
        throw invalid('all_tenants', 'cannot be given with subscription_id or tenant_id');
      return { tenant: null };
    }
    if (!(subscription_id ?? tenant_id ?? caller.tenant))
      throw invalid('subscription_id', 'or tenant_id or all_tenants is required');
    const scope = await this.tenants.scopeFor(caller, tenant_id);
    if (subscription_id) {
      const { row } = await this.subscriptions.find(scope, keyOf('subscription', subscription_id));
      return { tenant: row.tenant, subscription: row };
    }
    const tenant = await this.database.manager.findOneBy(Tenant, { key: scope.tenantKey! });
    if (!tenant) throw notFound('tenant');
    return { tenant };
  }

  private async create(caller: Caller, { tenant, subscription }: Target, input: ReplayInput): Promise<ReplayView> {
    // Keys carry the database's time, so "until now" must too.
    const { now } = await this.database.queryOne<{ now: Date }>(`select clock_timestamp() + interval '1 ms' as now`);
    const replay = Object.assign(new Replay(), {
      tenant,
      tenant_key: tenant?.key ?? null,
      subscription_key: subscription?.key ?? null,
      selection: input.select,
      since_key: keyAt(dateOf(input.since)),
      until_key: keyAt(input.until && dateOf(input.until) < now ? dateOf(input.until) : now),
      event_type: input.event_type ?? null,
      cause: input.cause ?? null,
      backfill: input.backfill ?? false,
      queued: 0,
    });
    const counts = await countReplay(this.database, replay);
    replay.total = [...counts.values()].reduce((sum, count) => sum + count, 0);
    replay.status = replay.total ? 'running' : 'completed';
    if (input.dry_run) return show(replay, 0);
    return this.database.transaction(async (sql) => {
      await sql.manager.insert(Replay, replay);
      await sql.query(
        'insert into replay_parts (replay_key, subscription_key, next_key, stock) select $1, unnest($2::bigint[]), $3, 0',
        [replay.key, [...counts.keys()], replay.since_key],
      );
      const { id, status, done, created_at, ...details } = show(replay, 0);
      await audit(sql, caller, { action: 'replay.started', target: id!, tenantKey: replay.tenant_key, details });
      return { id, status, done, created_at, ...details };
    });
  }

  private async find(scope: Scope, key: Key<'replay'>, sql: Sql): Promise<Replay> {
    const replay = await scope.selectWithShared(sql, Replay, 'replay').andWhere({ key }).getOne();
    if (!replay) throw notFound('replay');
    return replay;
  }

  /** Both counts come from one snapshot, so progress never runs backwards. */
  private async showAll(replays: Replay[]): Promise<ReplayView[]> {
    const rows = await this.database.query<{ key: string; queued: number; untried: number }>(
      'select key, queued, (select count(*)::int from pending where replay_key = r.key) as untried from replays r where key = any($1)',
      [replays.map(({ key }) => key)],
    );
    return replays.map((replay) => {
      const { queued = replay.queued, untried = 0 } = rows.find(({ key }) => key === replay.key) ?? {};
      return show({ ...replay, queued }, untried);
    });
  }
}
