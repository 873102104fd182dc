import { audit, type Actor } from '@hookwright/audit';
import { conflict, eventTypeRule, notFound, timeOfKey, versionOfType } from '@hookwright/common';
import { Database, entityPage, EventType, type PageQuery, type Sql } from '@hookwright/database';
import { Injectable } from '@nestjs/common';
import type { EventTypeSummaryView, ImportView } from './catalog.view.js';
import type { Definition } from './definition.js';
import { exportDocument } from './openapi/export-document.js';
import { importDocument } from './openapi/import-document.js';
import { SchemaGate } from './schema-gate.js';
import { breakingChanges } from './schema/breaking-changes.js';
import { setImmediate as yieldToOthers } from 'node:timers/promises';

const SAVE = `
  insert into event_types as t (name, description, schema, example, deprecated) values ($1, $2, $3, $4, $5)
  on conflict (name) do update set description = $2, schema = $3, example = $4, deprecated = $5, version = default, updated_at = now()
  where t.schema is not distinct from $6 returning key`;

/** As JSON text, with schema and example spliced in as they were given. */
function jsonOf({ name, description, deprecated, key, updated_at, schema, example }: EventType): string {
  const view: Omit<EventTypeSummaryView, 'schema'> = {
    name,
    description,
    deprecated,
    created_at: timeOfKey(key),
    updated_at,
  };
  return `${JSON.stringify(view).slice(0, -1)},"schema":${schema ?? null},"example":${example ?? null}}`;
}

function refuseBreaking({ name, schema }: Definition, stored: string | null): void {
  if (!stored || stored === schema) return;
  const errors = breakingChanges(JSON.parse(stored), JSON.parse(schema ?? '{}'));
  if (!errors.length) return;
  const { base = name, version = 1 } = versionOfType(name) ?? {};
  const advice = `Publish the new shape as a new version, ${base}.v${version + 1}, or pass "force": true.`;
  throw conflict(
    'breaking_change',
    `This would break subscribers of ${name}: ${errors[0]!.field} ${errors[0]!.message}. ${advice}`,
    { errors },
  );
}

/** The event types, which are the same for every tenant. */
@Injectable()
export class Catalog {
  constructor(
    private readonly database: Database,
    private readonly gate: SchemaGate,
  ) {}

  async listJson(query: PageQuery & { schemas?: boolean }): Promise<string> {
    const types = this.database.manager.createQueryBuilder(EventType, 'type');
    if (query.schemas === false)
      types.select(['key', 'name', 'description', 'deprecated', 'updated_at'].map((column) => `type.${column}`));
    const { items, next_cursor } = await entityPage(types, query, jsonOf);
    return `{"items":[${items.join()}],"next_cursor":${JSON.stringify(next_cursor)}}`;
  }

  async getJson(name: string): Promise<string> {
    return jsonOf(await this.find(name));
  }

  async exampleOf(name: string): Promise<string | undefined> {
    return (
      (await this.database.manager.findOne(EventType, { select: { key: true, example: true }, where: { name } }))
        ?.example ?? undefined
    );
  }

  async put(actor: Actor, { force, ...definition }: Definition & { force: boolean }): Promise<string> {
    await this.save(actor, [definition], force);
    return this.getJson(definition.name);
  }

  async delete(actor: Actor, name: string): Promise<void> {
    const { key } = await this.find(name);
    await this.database.transaction(async (sql) => {
      await sql.manager.delete(EventType, key);
      await audit(sql, actor, { action: 'event_type.deleted', target: name, tenantKey: null });
    });
    this.gate.forget();
  }

  async export(): Promise<string> {
    return exportDocument(await this.database.manager.find(EventType, { order: { name: 'ASC' } }));
  }

  async import(actor: Actor, document: Buffer, force: boolean): Promise<ImportView> {
    const { definitions, warnings } = await importDocument(document);
    await this.save(actor, definitions, force);
    return { imported: definitions.map(({ name }) => name), warnings };
  }

  private async find(name: string): Promise<EventType> {
    const type = eventTypeRule(name) ? null : await this.database.manager.findOneBy(EventType, { name });
    if (!type) throw notFound('event type');
    return type;
  }

  /** All or none. Comparing takes too long for a transaction, so each write checks that what was compared is still there. */
  private async save(actor: Actor, definitions: Definition[], force: boolean): Promise<void> {
    const compared = new Map<Definition, string | null>();
    for (const definition of definitions) {
      const stored = (await this.database.manager.findOneBy(EventType, { name: definition.name }))?.schema ?? null;
      if (!force) refuseBreaking(definition, stored);
      compared.set(definition, stored);
      await yieldToOthers();
    }
    await this.database.transaction(async (sql) => {
      for (const [definition, stored] of compared) await this.write(sql, actor, definition, stored, force);
    });
    this.gate.forget();
  }

  private async write(
    sql: Sql,
    actor: Actor,
    definition: Definition,
    compared: string | null,
    force: boolean,
  ): Promise<void> {
    const { name, description, schema, example, deprecated } = definition;
    const saved = await sql.query(SAVE, [name, description, schema, example, deprecated, compared]);
    if (!saved.length)
      throw conflict('concurrent_change', `${name} was changed by another request meanwhile. Try again.`);
    await audit(sql, actor, {
      action: 'event_type.saved',
      target: name,
      tenantKey: null,
      details: { schema_changed: schema !== compared, force },
    });
  }
}
