import { type ReactNode, useId } from "react";
import type { SelectProps } from "./Field.tsx";

/** A row of `NavLink`s. Each tab has an address, so that it can be shared and reloaded. */
export function Tabs({ label, children }: { label: string; children: ReactNode }) {
  return (
    <nav className="tabs" aria-label={label}>
      {children}
    </nav>
  );
}

/** One of a few views of the same thing, such as split or unified. */
export function Segmented<Value extends string | number>({ label, value, options, onChange }: SelectProps<Value>) {
  const name = useId();
  return (
    <div className="segmented" role="radiogroup" aria-label={label}>
      {options.map(([option, text]) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          {text}
        </label>
      ))}
    </div>
  );
}
