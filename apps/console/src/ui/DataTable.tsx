import { VisuallyHidden } from '@mantine/core';
import type { MouseEvent, ReactNode } from 'react';
import { useNavigate } from 'react-router';
import './table.css';

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  width?: number;
  align?: 'right';
  /** On a narrow screen a row's cells flow on, with no heading. This one gets a line of its own, or its title. */
  narrow?: 'line' | 'titled';
}

export interface TableProps<Row> {
  label: string;
  columns: (Column<Row> | false)[];
  keyOf: (row: Row) => string;
  /** Where a click on the row leads. One of its cells should be the same link, for the keyboard. */
  linkOf?: (row: Row) => string;
}

export const ACTIONS = 'Actions';

/** Not on a control, in a dialog that the row opened, or at the end of selecting text. */
function isOnRowItself({ target, currentTarget }: MouseEvent): boolean {
  const element = target as Element;
  return currentTarget.contains(element) && !element.closest('a, button') && !getSelection()?.toString();
}

export function DataTable<Row>({ label, columns, rows, keyOf, linkOf }: TableProps<Row> & { rows: Row[] }): ReactNode {
  const navigate = useNavigate();
  const shown = columns.filter((column) => column !== false);
  return (
    <table className="table" aria-label={label}>
      <thead>
        <tr>
          {shown.map(({ title, width, align }) => (
            <th key={title} style={{ width }} data-align={align}>
              {title === ACTIONS ? <VisuallyHidden>{ACTIONS}</VisuallyHidden> : title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr
            key={keyOf(row)}
            data-link={linkOf && ''}
            onClick={(event) => linkOf && isOnRowItself(event) && void navigate(linkOf(row))}
          >
            {shown.map(({ title, cell, align, narrow }) => (
              <td key={title} data-align={align} data-narrow={narrow} data-title={title}>
                {cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
