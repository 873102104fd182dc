/** A PostgreSQL connection or pool. Those of `pg` fit as they are. */
export interface Queryable {
  query(text: string, values?: unknown[]): Promise<{ rows: unknown[] }>;
}

export const rowsOf = async <Row>(database: Queryable, text: string, values: unknown[]): Promise<Row[]> =>
  (await database.query(text, values)).rows as Row[];

/** One statement, which needs no rights once the table exists and which several processes may run at once. */
export const unlessExists = (table: string, statements: string): string => `do $create$ begin
  if to_regclass('${table}') is not null then return; end if;
${statements}
exception when duplicate_table or duplicate_object or unique_violation then
  if to_regclass('${table}') is null then raise; end if;
end $create$;`;

/** PostgreSQL's text cannot hold a NUL. */
export const storable = (text: string): string => text.slice(0, 2000).replaceAll('\0', '\ufffd');
