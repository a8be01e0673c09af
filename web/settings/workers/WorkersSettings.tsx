import { useQuery } from "@tanstack/react-query";
import type { WorkerState, WorkerView } from "../../../protocol/api/workers.ts";
import { client } from "../../api/client.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Callout, Problem, type Tone } from "../../ui/Callout.tsx";
import { count, duration, moment } from "../../ui/format.ts";
import { Section } from "../../ui/Section.tsx";

const REFRESH_MS = 3000;

const STATES: Record<WorkerState, [label: string, tone: Tone]> = {
  ready: ["Ready", "success"],
  full: ["Full", "accent"],
  low_memory: ["Low on memory", "warning"],
  low_disk: ["Low on disk", "warning"],
  no_docker: ["Docker does not answer", "danger"],
  no_queue: ["The queue does not answer", "danger"],
  draining: ["Draining", "neutral"],
  stopped: ["Stopped", "neutral"],
  lost: ["Lost", "danger"],
};

export default function WorkersSettings() {
  const { data, error } = useQuery({
    queryKey: ["workers"],
    queryFn: ({ signal }) => client.call("listWorkers", { signal }),
    refetchInterval: REFRESH_MS,
  });
  const about = (
    <>
      The machines that run tasks. Add one by starting <code>drydock worker</code> on the same database.
    </>
  );
  return (
    <Section title="Workers" about={about}>
      <Problem error={error} />
      {data?.problem && (
        <Callout tone="danger">
          <p>{data.problem}</p>
        </Callout>
      )}
      {data && data.items.length > 0 && (
        <ul className="card rows">
          {data.items.map((worker) => (
            <WorkerRow key={worker.id} worker={worker} />
          ))}
        </ul>
      )}
      {data && (
        <p className="muted">
          {data.queued ? `Waiting for a worker: ${count(data.queued, "attempt")}.` : "Nothing waits for a worker."}
          {data.heldBack > 0 && ` Held back by a user's or repository's limit: ${count(data.heldBack, "attempt")}.`}
        </p>
      )}
    </Section>
  );
}

function WorkerRow({ worker }: { worker: WorkerView }) {
  const { id, name, version, state, running, slots, cores, memoryMb, freeMemoryMb, freeDiskMb } = worker;
  const [label, tone] = STATES[state];
  const facts = [
    `${running} of ${count(slots, "slot")} in use`,
    count(cores, "core"),
    freeMemoryMb === null ? `${size(memoryMb)} of memory` : `${size(freeMemoryMb)} of ${size(memoryMb)} memory free`,
    `${size(freeDiskMb)} disk free`,
    `up ${duration(Date.parse(worker.seenAt) - Date.parse(worker.startedAt))}`,
  ];
  return (
    <li>
      <div className="cluster spread">
        <p>
          <strong>{name}</strong>{" "}
          <span className="muted">
            {id.slice(0, 8)}, version {version}
          </span>
        </p>
        <Badge tone={tone}>{label}</Badge>
      </div>
      <p className="muted">{state === "lost" ? `Last heard from ${moment(worker.seenAt)}` : facts.join(" · ")}</p>
    </li>
  );
}

function size(megabytes: number): string {
  return `${(megabytes / 1024).toLocaleString("en", { maximumFractionDigits: 1 })} GiB`;
}
