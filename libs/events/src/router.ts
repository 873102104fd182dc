import { Batcher, invalid, Problem, type TenantKey } from '@hookwright/common';
import { Database } from '@hookwright/database';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { findCallback } from './callbacks.js';
import type { NewEvent } from './read-events.js';
import { deliveryTo, planDelivery, routeOf, type PlannedDelivery, type Route } from './routes.js';
import { CREATE_TENANTS, LOAD_ROUTES, type TenantRoutesRow } from './sql/load-routes.js';

/** An event with its deliveries. */
export interface Plan {
  event: NewEvent;
  tenant_key: TenantKey;
  /** The commit checks that the tenant's routes are still at this version. Absent if they were read for this publish. */
  routes_version?: string;
  callback_suffix?: string | null;
  deliveries: PlannedDelivery[];
}

interface TenantRoutes {
  key: TenantKey;
  version: string;
  routes: Route[];
}

/** One statement stores them all, and this many take it several seconds. */
const MOST_DELIVERIES = 200_000;
/** How long filters may keep the process to themselves. */
const TIME_SLICE_MS = 5;

/** Decides who gets an event, from a cache of each tenant's subscriptions that the commit itself verifies. */
@Injectable()
export class Router {
  private readonly cache = new LRUCache<string, TenantRoutes>({
    maxSize: 100_000,
    sizeCalculation: ({ routes }) => routes.length + 1,
  });
  private readonly loads = new Batcher({ capacity: 250, run: (tenantIds: string[]) => this.load(tenantIds) });

  constructor(private readonly database: Database) {}

  async plan(events: NewEvent[], source: 'cache' | 'database'): Promise<Plan[]> {
    const tenants = new Map<string, TenantRoutes>();
    const toLoad = new Set<string>();
    for (const { tenant_id, callback_url } of events) {
      // A callback may be refused, and a refusal never reaches the commit that would notice stale routes.
      const cached = source === 'cache' && !callback_url && this.cache.get(tenant_id);
      if (cached) tenants.set(tenant_id, cached);
      else toLoad.add(tenant_id);
    }
    if (toLoad.size) await Promise.all([...toLoad].map(async (id) => tenants.set(id, await this.loads.add(id))));

    const plans: Plan[] = [];
    let count = 0;
    let sliceEnd = performance.now() + TIME_SLICE_MS;
    for (const event of events) {
      const { key, version, routes } = tenants.get(event.tenant_id)!;
      const plan: Plan = {
        event,
        tenant_key: key,
        routes_version: toLoad.has(event.tenant_id) ? undefined : version,
        deliveries: [],
      };
      plans.push(plan);
      if (event.callback_url) this.planCallback(plan, routes);
      for (const route of event.callback_url ? [] : routes) {
        const delivery = planDelivery(route, event);
        if (delivery) plan.deliveries.push(delivery);
        if (route.filter && performance.now() > sliceEnd) {
          await yieldToOthers();
          sliceEnd = performance.now() + TIME_SLICE_MS;
        }
      }
      if ((count += plan.deliveries.length) > MOST_DELIVERIES) {
        throw new Problem(
          413,
          'too_large',
          `One request can make at most ${MOST_DELIVERIES} deliveries. Send smaller batches.`,
        );
      }
    }
    return plans;
  }

  private planCallback(plan: Plan, routes: Route[]): void {
    const field = `${plan.event.where}callback_url`;
    const callback = findCallback(routes, field, plan.event.callback_url!);
    if (!callback) throw invalid(field, 'must be the URL of an active subscription of this tenant, or a path below it');
    plan.callback_suffix = callback.suffix;
    plan.deliveries.push(deliveryTo(callback.route, plan.event));
  }

  private async load(tenantIds: string[]): Promise<TenantRoutes[]> {
    const loaded = new Map<string, TenantRoutes>();
    for (let missing = [...new Set(tenantIds)]; missing.length;) {
      for (const row of await this.database.run<TenantRoutesRow>(LOAD_ROUTES, [missing])) {
        const tenant = { key: row.key, version: row.routes_version, routes: (row.subscriptions ?? []).map(routeOf) };
        loaded.set(row.id, tenant);
        this.cache.set(row.id, tenant);
      }
      missing = missing.filter((id) => !loaded.has(id));
      if (missing.length) await this.database.run(CREATE_TENANTS, [missing]);
    }
    return tenantIds.map((id) => loaded.get(id)!);
  }
}
