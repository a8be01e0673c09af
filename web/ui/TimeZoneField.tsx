import { useId } from "react";
import { Field } from "./Field.tsx";

export const OWN_TIME_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

const ZONES = Intl.supportedValuesOf("timeZone").map((zone) => <option key={zone} value={zone} />);

export function TimeZoneField(props: { value: string; required?: boolean; onChange: (zone: string) => void }) {
  const id = useId();
  return (
    <>
      <Field label="Time zone" list={id} {...props} />
      <datalist id={id}>{ZONES}</datalist>
    </>
  );
}
