import { Search } from "lucide-react";
import type { Changing } from "./Field.tsx";

export function SearchField({ label, onChange, ...input }: Changing<"input"> & { label: string }) {
  return (
    <label className="search-field">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={200}
        autoComplete="off"
        spellCheck={false}
        onChange={(event) => onChange(event.target.value)}
        {...input}
      />
    </label>
  );
}
