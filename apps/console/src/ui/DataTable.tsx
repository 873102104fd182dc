import { Table, VisuallyHidden } from '@mantine/core';
import type { MouseEvent, ReactNode } from 'react';
import { useNavigate } from 'react-router';

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  width?: number;
  align?: 'right';
  /** Left out on a narrow screen. */
  minor?: boolean;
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
  const layout = ({ align, minor }: Column<Row>): object => ({ ta: align, visibleFrom: minor ? 'md' : undefined });
  return (
    <Table className="table" aria-label={label} highlightOnHover={!!linkOf} horizontalSpacing="sm" verticalSpacing={8}>
      <Table.Thead>
        <Table.Tr>
          {shown.map((column) => (
            <Table.Th key={column.title} w={{ md: column.width }} {...layout(column)}>
              {column.title === ACTIONS ? <VisuallyHidden>{ACTIONS}</VisuallyHidden> : column.title}
            </Table.Th>
          ))}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {rows.map((row) => (
          <Table.Tr
            key={keyOf(row)}
            data-link={linkOf && ''}
            onClick={(event) => linkOf && isOnRowItself(event) && void navigate(linkOf(row))}
          >
            {shown.map((column) => (
              <Table.Td key={column.title} {...layout(column)}>
                {column.cell(row)}
              </Table.Td>
            ))}
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}
