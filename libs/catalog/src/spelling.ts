import { versionOfType } from '@hookwright/common';
import { Database } from '@hookwright/database';
import { Injectable } from '@nestjs/common';
import { closest } from 'fastest-levenshtein';

// A version that is only ever published inside `versions` is looked for among the latest events of its base type.
const PUBLISHED = `
  select name from unnest($1::text[], $2::text[]) given(name, base)
  where (select true from events where event_type = name collate "C" order by event_type, key limit 1) or exists (
    select from (select versions from events where event_type = base collate "C" order by event_type, key desc limit 100) latest
    where versions is not null)`;

/** Catches the subscription to `task.craeted`, which would otherwise wait in silence for ever. */
@Injectable()
export class Spelling {
  constructor(private readonly database: Database) {}

  async warningsFor(patterns: string[]): Promise<string[]> {
    const types = await this.database.query<{ name: string; deprecated: boolean }>(
      'select name, deprecated from event_types',
    );
    if (!types.length) return [];
    const names = types.map(({ name }) => name);
    const deprecated = types.filter(({ name, deprecated }) => deprecated && patterns.includes(name));
    const unknown = patterns.filter((pattern) => !pattern.endsWith('*') && !names.includes(pattern));
    const published = await this.database.query<{ name: string }>(PUBLISHED, [
      unknown,
      unknown.map((name) => versionOfType(name)?.base),
    ]);
    return [
      ...unknown
        .filter((pattern) => !published.some(({ name }) => name === pattern))
        .map(
          (name) =>
            `"${name}" is not in the catalogue and has never been published. Did you mean "${closest(name, names)}"?`,
        ),
      ...deprecated.map(({ name }) => `"${name}" is deprecated.`),
    ];
  }
}
