import type { TenantKey } from '@hookwright/common';
import type { ObjectLiteral, ObjectType, SelectQueryBuilder } from 'typeorm';
import type { Sql } from './database.js';
import { Tenant } from './entities/access.js';

/** The tenants whose rows a query may see. Every finder takes one, and starts its query here. */
export class Scope {
  static readonly everyTenant = new Scope(null);

  private constructor(readonly tenantKey: TenantKey | null) {}

  static of(tenantKey: TenantKey): Scope {
    return new Scope(tenantKey);
  }

  /**
   * Rows of a table with a `tenant_key`, each with its `tenant`. The restriction sits in the join, where no later
   * `where` or `orWhere` can undo it, and the join hides an erased tenant's rows until they are deleted.
   */
  select<Row extends ObjectLiteral>(sql: Sql, entity: ObjectType<Row>, alias: string): SelectQueryBuilder<Row> {
    const inScope = this.tenantKey ? ` and tenant.key = :scope` : '';
    return sql.manager
      .createQueryBuilder(entity, alias)
      .innerJoinAndMapOne(`${alias}.tenant`, Tenant, 'tenant', `tenant.key = ${alias}.tenant_key${inScope}`)
      .setParameter('scope', this.tenantKey);
  }

  /** The same for a table in which some rows belong to no tenant. Only the widest scope sees those. */
  selectWithShared<Row extends ObjectLiteral>(
    sql: Sql,
    entity: ObjectType<Row>,
    alias: string,
  ): SelectQueryBuilder<Row> {
    if (this.tenantKey) return this.select(sql, entity, alias);
    return sql.manager
      .createQueryBuilder(entity, alias)
      .leftJoinAndMapOne(`${alias}.tenant`, Tenant, 'tenant', `tenant.key = ${alias}.tenant_key`)
      .where(`(${alias}.tenant_key is null or tenant.key is not null)`);
  }
}
