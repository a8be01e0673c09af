import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { Schedule } from "../../protocol/api/automations.ts";
import { client, explain } from "../api/client.ts";
import { Field, Select } from "../ui/Field.tsx";
import { TimeZoneField } from "../ui/TimeZoneField.tsx";
import { USUAL_SCHEDULES } from "./triggers.ts";

export function ScheduleFields({ schedule, onChange }: { schedule: Schedule; onChange: (schedule: Schedule) => void }) {
  const { cron, timeZone } = schedule;
  const isSet = cron.trim() !== "";
  const { data, error } = useQuery({
    queryKey: ["schedule", schedule],
    queryFn: async ({ signal }) => {
      const { times } = await client.call("previewSchedule", { query: schedule, signal });
      const format = {
        timeZone: timeZone.trim() || "UTC",
        weekday: "short",
        day: "numeric",
        month: "short",
        year: "numeric",
        hour: "2-digit",
        minute: "2-digit",
      } as const;
      return times.map((at) => new Date(at).toLocaleString(undefined, format)).join(" · ");
    },
    enabled: isSet,
    placeholderData: keepPreviousData,
  });
  const isUsual = USUAL_SCHEDULES.some(([usual]) => usual === cron);

  return (
    <>
      <div className="field-row">
        <Select<string>
          label="Schedule"
          value={cron}
          options={isUsual ? USUAL_SCHEDULES : [...USUAL_SCHEDULES, [cron, "Your own"]]}
          onChange={(to) => onChange({ timeZone, cron: to })}
        />
        <Field
          label="Cron"
          placeholder="0 9 * * mon-fri"
          value={cron}
          onChange={(to) => onChange({ timeZone, cron: to })}
        />
        <TimeZoneField value={timeZone} onChange={(to) => onChange({ cron, timeZone: to })} />
      </div>
      {isSet && (
        <p className="muted" role="status">
          {error ? explain(error) : data && `Next, in that zone: ${data}`}
        </p>
      )}
    </>
  );
}
