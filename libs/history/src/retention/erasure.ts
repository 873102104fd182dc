import type { Caller } from '@hookwright/access';
import { audit, OPERATOR_TENANT } from '@hookwright/audit';
import { notFound, tenantIdRule, type EventKey, type TenantKey } from '@hookwright/common';
import { Database, Tenant, type Scope } from '@hookwright/database';
import { Injectable } from '@nestjs/common';
import { EventLog } from '../log/event-log.js';
import { PURGE_CHUNK, purgeEvents } from './purge-events.js';

/** No publish that began before an erasure can still commit after this long. */
const STRAGGLERS = `interval '3 minutes'`;

// Alerts are events too, and name the tenant. They are few, so reading them all is cheap.
const ALERTS_ABOUT = `
  select key from events
  where tenant_key = (select key from tenants where id = '${OPERATOR_TENANT}') and not test
    and position(convert_to($1, 'UTF8') in data) = 1 order by key`;

/** Erases on request. */
@Injectable()
export class Erasure {
  constructor(
    private readonly database: Database,
    private readonly events: EventLog,
  ) {}

  async eraseEvent(caller: Caller, scope: Scope, eventId: string): Promise<void> {
    const { key, tenant_key: tenantKey } = await this.events.find(scope, eventId);
    await purgeEvents(this.database, [key]);
    await audit(this.database, caller, { action: 'event.erased', target: eventId, tenantKey });
  }

  /**
   * Deleting the tenant's row takes its subscriptions and keys along, and hides its events from every query at once.
   * Those are deleted in chunks: the first here, the rest by the workers. The id is free for a new tenant at once.
   */
  async eraseTenant(caller: Caller, id: string): Promise<void> {
    const tenant = tenantIdRule(id) ? null : await this.database.manager.findOneBy(Tenant, { id });
    if (!tenant) throw notFound('tenant');
    await this.database.transaction(async (sql) => {
      await sql.query('insert into erasures (tenant_key) values ($1) on conflict do nothing', [tenant.key]);
      await sql.manager.delete(Tenant, tenant.key);
      await audit(sql, caller, { action: 'tenant.erased', target: id, tenantKey: null });
    });
    await this.purgeSome(tenant.key);
    const alerts = await this.database.queryPatiently<{ key: EventKey }>(ALERTS_ABOUT, [
      JSON.stringify({ tenant_id: id }).slice(0, -1),
    ]);
    await purgeEvents(
      this.database,
      alerts.map(({ key }) => key),
    );
  }

  /** Gives the pause before the next step, if there is more to erase. */
  async step(): Promise<number | false> {
    const started = Date.now();
    let more = false;
    for (const { tenant_key } of await this.database.query<{ tenant_key: TenantKey }>(
      'select tenant_key from erasures',
    )) {
      if (await this.purgeSome(tenant_key)) more = true;
      else
        await this.database.query(
          `delete from erasures where tenant_key = $1 and requested_at < now() - ${STRAGGLERS}`,
          [tenant_key],
        );
    }
    return more && Date.now() - started;
  }

  private async purgeSome(tenant: TenantKey): Promise<boolean> {
    const rows = await this.database.query<{ key: EventKey }>(
      `select key from events where tenant_key = $1 order by key limit ${PURGE_CHUNK}`,
      [tenant],
    );
    await purgeEvents(
      this.database,
      rows.map(({ key }) => key),
    );
    const others = await this.database.query(
      `delete from audit_log where key = any(array(select key from audit_log where tenant_key = $1 limit ${PURGE_CHUNK})) returning key`,
      [tenant],
    );
    return rows.length + others.length > 0;
  }
}
