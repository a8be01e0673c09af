import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { clusterFolder } from "../../infra/postgres-cluster.ts";
import type { TaskEvent } from "../../protocol/events.ts";
import { hasEnded, type Status } from "../../protocol/task.ts";
import type { Repo } from "../support/git.ts";
import { type Drydock, launchDrydock } from "../support/launch.ts";
import type { Environment } from "../support/process.ts";
import type { Services } from "../support/services.ts";
import { processMemory } from "./machine.ts";
import { FILE } from "./script.ts";
import { type Side, TASK_TIMEOUT_MS } from "./side.ts";

/** With default settings but for `env`, and so on its embedded PostgreSQL. */
export function startDrydock(services: Services, modelUrl: string, env: Environment = {}): Promise<Drydock> {
  const model = { url: modelUrl, apiKey: "scripted" };
  const withoutTestSettings = { DRYDOCK_DATABASE_URL: undefined, DRYDOCK_POOL_SIZE: undefined };
  return launchDrydock(services, { model, env: { ...withoutTestSettings, ...env } });
}

export function drydockSide(drydock: Drydock, repo: Repo): Side {
  return {
    needsCommit: false,

    async run(prompt) {
      const { id } = await drydock.submit(repo, prompt);
      const branch = await follow(drydock, id, "completed");
      return () => repo.read(`refs/heads/${branch}`, FILE).toString();
    },

    async containers() {
      const running = (await drydock.containers()).filter(({ State }) => State === "running");
      return running.map(({ Id }) => drydock.docker.getContainer(Id));
    },

    serverMemory() {
      const postgres = readFileSync(join(clusterFolder(drydock.dataDir), "postmaster.pid"), "utf8");
      return processMemory([Number(drydock.pid()), Number.parseInt(postgres, 10)]);
    },
  };
}

/** Follows a task's event stream to the end, which must be `expected`. Gives the branch that it pushed, if any. */
export async function follow(drydock: Drydock, id: string, expected: Status): Promise<string | undefined> {
  const response = await drydock.fetch(`/api/v1/tasks/${id}/events`, { signal: AbortSignal.timeout(TASK_TIMEOUT_MS) });
  const input = Readable.fromWeb(response.body as ReadableStream);
  let branch: string | undefined;
  try {
    for await (const line of createInterface({ input })) {
      if (!line.startsWith("data: ")) continue;
      const event: TaskEvent = JSON.parse(line.slice("data: ".length));
      if (event.type === "published") branch = event.branch;
      if (event.type !== "status" || !hasEnded(event.status)) continue;
      if (event.status === expected) return branch;
      throw new Error(`The task ended as ${event.status}: ${event.error}`);
    }
    throw new Error(`The event stream ended early. Drydock printed:\n${drydock.output()}`);
  } finally {
    input.on("error", () => {}).destroy();
  }
}
