// While the statistics say that a table is empty, every plan costs the same, and the planner may read a whole lane
// for each row. These conditions mean plain equality, but leave it one way: a look-up in the right index.

/** Unlike `=`, this cannot be merge-joined, so the table that has the column is never the one that is scanned. */
export const lookUp = (column: string, value: string): string => `${column} = any(array[${value}])`;

/** The rows of `table` for the delivery in `of`. No index that starts with the subscription can serve a row range. */
export function sameDelivery(table: string, of: string): string {
  const key = `(${of}.event_key, ${of}.subscription_key)`;
  return `${lookUp(`${table}.event_key`, `${of}.event_key`)}
    and (${table}.event_key, ${table}.subscription_key) between ${key} and ${key}`;
}
