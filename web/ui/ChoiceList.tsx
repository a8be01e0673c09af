import "./choice-list.css";
import type { ReactNode } from "react";
import { withChoice } from "./choice.ts";
import { Checkbox } from "./Field.tsx";
import { useSearch } from "./search.tsx";

export interface ChoiceListProps {
  legend: string;
  options: string[];
  chosen: string[];
  onChange: (chosen: string[]) => void;
  /** Stand above the list. */
  children?: ReactNode;
}

/** Names to tick. A long list can be searched, and all that it then shows ticked at once. */
export function ChoiceList({ legend, options, chosen, onChange, children }: ChoiceListProps) {
  const { field, found: shown } = useSearch(legend.toLowerCase(), options, String);
  const box = (label: string, names: string[]) => (
    <Checkbox
      key={label}
      checked={names.every((name) => chosen.includes(name))}
      onChange={(on) => onChange(withChoice(chosen, names, on))}
    >
      {label}
    </Checkbox>
  );

  return (
    <fieldset className="fields choice-list">
      <legend>
        {legend} {field && chosen.length > 0 && <span className="muted">· {chosen.length} chosen</span>}
      </legend>
      {children}
      {field}
      {shown.length > 0 && (
        <div>
          {shown.length > 1 && box(`All ${shown.length}`, shown)}
          {shown.map((option) => box(option, [option]))}
        </div>
      )}
    </fieldset>
  );
}
