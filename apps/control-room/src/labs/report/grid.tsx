import { Fragment, type ReactNode } from 'react';

export interface GridRow {
  /** Shown above the first of the rows that share it. */
  section?: string;
  heading: ReactNode;
  cells: ReactNode[];
}

interface Props {
  label: string;
  columns: { name: string; note?: string }[];
  rows: GridRow[];
  /** The least width of a column. */
  columnRem: number;
}

const HEADING_REM = 10;

/**
 * A table that never scrolls sideways. Where its columns do not fit, each row becomes a block whose
 * cells wrap and carry their column's name.
 *
 * A download has no script, so CSS must decide. A container query cannot read a variable, but its
 * `em` is the container's font size. So that font size is set to the width that the table needs.
 */
export function Grid({ label, columns, rows, columnRem }: Props): ReactNode {
  return (
    <div className="grid" style={{ fontSize: `${HEADING_REM + columns.length * columnRem}rem` }}>
      <table aria-label={label}>
        <thead>
          <tr>
            <td />
            {columns.map(({ name, note }, column) => (
              <th key={column} scope="col">
                {note && <small>{note} </small>}
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ section, heading, cells }, row) => (
            <Fragment key={row}>
              {section !== rows[row - 1]?.section && (
                <tr className="section">
                  <th colSpan={columns.length + 1}>{section}</th>
                </tr>
              )}
              <tr>
                <th scope="row">{heading}</th>
                {columns.map(({ name, note }, column) => (
                  <td key={column} data-column={note ? `${note}: ${name}` : name}>
                    {cells[column]}
                  </td>
                ))}
              </tr>
            </Fragment>
          ))}
        </tbody>
      </table>
    </div>
  );
}
