import type { Lane, TaskFilter } from "../../protocol/api/listing.ts";
import type { Status } from "../../protocol/task.ts";
import type { Core } from "../core.ts";
import type { Actor } from "../people/actor.ts";
import { matching } from "./listing.ts";

const MAX_LANES = 200;
const MAX_PHASES = 100;

/** The newest tasks that were at work in the last `minutes`, newest first. */
export async function getTimeline(
  core: Core,
  actor: Actor,
  { minutes, ...filter }: Partial<TaskFilter> & { minutes: number },
): Promise<{ items: Lane[]; more: boolean; now: string }> {
  const now = new Date();
  const since = new Date(now.getTime() - minutes * 60_000);
  // The condition on `json` is that of the partial index `Event_statuses`, to the letter.
  const rows = await core.db.$queryRaw<(Omit<Lane, "phases"> & { phases: [at: string, json: string][] | null })[]>`
    SELECT task.id, title, status::text, name AS repo, (
      SELECT json_agg(json_build_array(at, json) ORDER BY seq) FROM (
        SELECT seq, at, json FROM "Event" WHERE "taskId" = task.id AND json LIKE '{"type":"status"%'
        ORDER BY seq DESC LIMIT ${MAX_PHASES}
      ) AS latest
    ) AS phases
    FROM (
      SELECT id, number, title, status, "repositoryId" FROM ${await matching(core, actor, { ...filter, archived: "any" })}
      AND ("endedAt" IS NULL OR "endedAt" > ${since}) ORDER BY "endedAt" DESC, number DESC LIMIT ${MAX_LANES + 1}
    ) AS task JOIN "Repository" ON "Repository".id = "repositoryId"
    ORDER BY number DESC`;

  const items = rows.slice(0, MAX_LANES).map(({ phases, ...task }) => ({
    ...task,
    phases: (phases ?? []).map(([at, json]) => ({
      status: (JSON.parse(json) as { status: Status }).status,
      at: new Date(at).toISOString(),
    })),
  }));
  return { items, more: rows.length > MAX_LANES, now: now.toISOString() };
}
