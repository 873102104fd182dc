type Cell = string | number | null | undefined;

/** What a spreadsheet would run as a formula, or would round or reformat as a number or a date. */
const NOT_KEPT_AS_TEXT = /^\s*[=+\-@＝＋－＠]|^[\t\r\n]|^\s*[\d.][\d\s.,/:eE+%-]*$/;

function cell(value: Cell): string {
  if (typeof value !== 'string') return String(value ?? '');
  return `"${NOT_KEPT_AS_TEXT.test(value) ? "'" : ''}${value.replaceAll('"', '""')}"`;
}

/** The byte-order mark makes Excel read it as UTF-8. */
export const toCsv = (rows: Cell[][]): string =>
  `\uFEFF${rows.map((row) => `${row.map(cell).join(',')}\r\n`).join('')}`;
