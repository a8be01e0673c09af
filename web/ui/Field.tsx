import { type ComponentProps, useId } from "react";

/** An element's props, with an `onChange` that gets the new value and not an event. */
export type Changing<Tag extends "input" | "textarea", Value = string> = Omit<ComponentProps<Tag>, "onChange"> & {
  onChange: (value: Value) => void;
};

/** A labelled input for names and keys, which no spelling aid should touch. */
export function Field({ label, hint, onChange, ...input }: Changing<"input"> & { label: string; hint?: string }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <input
        id={id}
        aria-describedby={hint && `${id}-hint`}
        autoCapitalize="off"
        autoComplete="off"
        spellCheck={false}
        onChange={(event) => onChange(event.target.value)}
        {...input}
      />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

/** For text of several lines. */
export function TextField({ label, onChange, ...textarea }: Changing<"textarea"> & { label: string }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <textarea id={id} onChange={(event) => onChange(event.target.value)} {...textarea} />
    </div>
  );
}

export interface SelectProps<Value> {
  label: string;
  value: Value;
  options: readonly (readonly [value: Value, text: string])[];
  onChange: (value: Value) => void;
}

export function Select<Value extends string | number>({
  label,
  hidesLabel,
  value,
  options,
  onChange,
}: SelectProps<Value> & { hidesLabel?: boolean }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id} className={hidesLabel ? "for-readers" : undefined}>
        {label}
      </label>
      <select id={id} value={value} onChange={(event) => onChange(options[event.target.selectedIndex]?.[0] ?? value)}>
        {options.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

export function Checkbox({ children, onChange, ...input }: Changing<"input", boolean>) {
  return (
    <label className="checkbox">
      <input type="checkbox" onChange={(event) => onChange(event.target.checked)} {...input} />
      {children}
    </label>
  );
}

/** For a setting that takes effect at once: see `useSetting`. */
export function Switch(props: Changing<"input", boolean>) {
  return <Checkbox role="switch" {...props} />;
}
