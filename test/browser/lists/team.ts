import { afterAll, beforeAll } from "vitest";
import { seedTasks } from "../../bench/dashboard/seed.ts";
import { startTeam } from "../../people/team.ts";
import { startBrowser } from "../browser.ts";

export const [{ drydock, github, model, join, withToken }, browser] = await Promise.all([
  startTeam({ DRYDOCK_CONCURRENCY: "1" }),
  startBrowser(),
]);
afterAll(() => browser.close());

export const repo = github.createRepo("acme/notes", { ".drydock.yml": "test: none\n" });

// Of each twenty, the first has failed, the second was cancelled and the next two are ready for review.
beforeAll(() => seedTasks(drydock.env.DRYDOCK_DATABASE_URL ?? "", { tasks: 200, gapSeconds: 40 }));

export const list = async (query = {}) => (await drydock.client.call("listTasks", { query })).items;
export const titles = async (query = {}) => (await list(query)).map(({ title }) => title);

/** A task that ends at once and needs no container, since its base does not exist. */
export const failing = (prompt: string) => drydock.run(repo, prompt, { base: "none" });
