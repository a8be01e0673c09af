import "./people.css";
import type { ReactNode } from "react";

interface Props {
  label: string;
  /** An empty name is for a column of buttons. */
  columns: string[];
  /** Those that a phone does without. Their cells need the class too. */
  wideOnly?: string[];
  children: ReactNode;
}

export function Table({ label, columns, wideOnly = [], children }: Props) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
    <div className="card scrolls" tabIndex={0}>
      <table className="table people-table" aria-label={label}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column} scope="col" className={wideOnly.includes(column) ? "wide-only" : undefined}>
                {column || <span className="for-readers">Actions</span>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}
