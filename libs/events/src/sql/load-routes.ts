import type { TenantKey } from '@hookwright/common';
import type { Statement } from '@hookwright/database';
import type { RouteRow } from '../routes.js';

export interface TenantRoutesRow {
  key: TenantKey;
  id: string;
  routes_version: string;
  subscriptions: RouteRow[] | null;
}

/** One statement, so that the version and the subscriptions come from one snapshot. */
export const LOAD_ROUTES: Statement = {
  name: 'load-routes',
  text: `
    select t.key, t.id, t.routes_version, (
      select json_agg(s) from (
        select key::text, version, status, url, events, filter, paused, ordered, transport, payload_format
        from subscriptions where tenant_key = t.key and status <> 'deleted') s) as subscriptions
    from tenants t where t.id = any($1)`,
};

/** Sorted, so that two nodes which meet the same new tenants cannot deadlock. */
export const CREATE_TENANTS: Statement = {
  name: 'create-tenants',
  text: `insert into tenants (id) select unnest($1::text[]) order by 1 on conflict do nothing`,
};
