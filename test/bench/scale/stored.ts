// What each page asks of the API, on an install with little in it and on one with much.
import { findPostgres } from "../../../infra/postgres.ts";
import { step } from "../../../infra/progress.ts";
import type { Drydock } from "../../support/launch.ts";
import { seedTasks } from "../dashboard/seed.ts";
import { follow } from "../drydock.ts";
import { timed } from "../machine.ts";
import type { Stage } from "../stage.ts";
import { SCALE, thousands, timeRequest, withInstall } from "./install.ts";

/** Enough to fill the first page of every list. */
const FEW = 1000;
const EVENTS_FOR_EACH_TASK = 10;
const WARM_UPS = 8;
const ROUNDS = 20;
const GROUPS = ["needs_you", "review", "working", "queued", "done"];

export async function stored(stage: Stage): Promise<void> {
  const times = new Map<string, [size: number, samples: number[]][]>();
  for (const tasks of [FEW, stage.options.storedTasks]) {
    await withInstall(stage, {}, async (drydock) => {
      const url = String(await findPostgres(drydock.dataDir));
      await step(`Storing ${thousands(tasks)} tasks`, () =>
        seedTasks(url, { tasks, events: tasks * EVENTS_FOR_EACH_TASK }),
      );
      const take = async (title: string, time: () => Promise<number>) => {
        const samples = [];
        for (let round = 0; round < WARM_UPS + ROUNDS; round++) samples.push(await time());
        times.set(title, [...(times.get(title) ?? []), [tasks, samples.slice(WARM_UPS)]]);
      };
      for (const [page, paths] of Object.entries(await pagesOf(drydock)))
        await take(page, async () => Math.max(...(await Promise.all(paths.map((path) => timeRequest(drydock, path))))));
      const runOne = async () => follow(drydock, (await drydock.submit(stage.repo, "Only answer")).id, "completed");
      await take("A new task, to its end", () => timed(runOne));
    });
  }
  for (const [page, sizes] of times) {
    for (const [tasks, samples] of sizes)
      stage.results.add(`${page}, ${thousands(tasks)} tasks (ms)`, SCALE, ...samples);
  }
}

/** A page's requests go out together, and it waits for the slowest. */
async function pagesOf({ client }: Drydock): Promise<Record<string, string[]>> {
  const { items } = await client.call("listTasks", { query: { group: "review", limit: 1 } });
  const id = items[0]?.id;
  const api = (...paths: string[]) => paths.map((path) => `/api/v1/${path}`);
  const lists = (query: string) =>
    api(...GROUPS.map((group) => `tasks?group=${group}&${query}`), `task-counts?${query}`);
  return {
    Home: lists(""),
    "Search for a common word": lists("search=pagination"),
    "Search for a rare word": lists("search=T777"),
    "The oldest tasks": api("tasks?cursor=200"),
    "A task": api(`tasks/${id}`, `tasks/${id}/history`, `tasks/${id}/attempts`, `tasks/${id}/files`),
    "A day's timeline": api("timeline?minutes=1440"),
    "A year's usage": api("usage?days=366"),
    "Settings and automations": api("repositories", "people", "budgets/repository", "audit", "automations", "batches"),
    "Workers, health and metrics": [...api("workers"), "/healthz", "/metrics"],
  };
}
