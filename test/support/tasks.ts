import type { Client } from "../../protocol/client.ts";
import type { TaskEvent } from "../../protocol/events.ts";
import { hasEnded, type NewTask, type Status, type TaskWithPrompt } from "../../protocol/task.ts";
import { waitFor } from "./wait.ts";

type Goal = Status | ((task: TaskWithPrompt) => unknown);
type Extra = Omit<NewTask, "repo" | "prompt">;

/** What the API takes, or a repository of `createRepo`: a local one goes by its path, one on GitHub by its name. */
type RepoLike = string | { path: string; fullName?: string };

/** Short ways to submit tasks and wait for them. `report` adds the server's side to each error. */
export function taskHelpers(client: Client, report: () => string) {
  const task = (id: string) => client.call("getTask", { params: { id } });

  function submit(repo: RepoLike, prompt: string, extra: Extra = {}) {
    const name = typeof repo === "string" ? repo : (repo.fullName ?? repo.path);
    return client.call("createTask", { body: { repo: name, prompt, ...extra } });
  }

  function until(id: string, goal: Goal, timeoutMs = 90_000): Promise<TaskWithPrompt> {
    let latest: TaskWithPrompt | undefined;
    const describe = () => `task ${id} to reach: ${goal}\n${JSON.stringify(latest, null, 2)}\n${report()}`;
    const probe = async () => {
      latest = await task(id).catch((cause) => {
        throw new Error(`Lost sight of ${describe()}`, { cause });
      });
      if (typeof goal === "function") return Boolean(goal(latest)) && latest;
      if (latest.status === goal) return latest;
      if (hasEnded(latest.status)) throw new Error(`It is too late for ${describe()}`);
      return false;
    };
    return waitFor(probe, describe, timeoutMs);
  }

  const ended = (id: string, timeoutMs?: number) => until(id, ({ status }) => hasEnded(status), timeoutMs);
  const run = async (repo: RepoLike, prompt: string, extra?: Extra) => ended((await submit(repo, prompt, extra)).id);

  const say = (id: string, prompt: string) => client.call("sendMessage", { params: { id }, body: { prompt } });
  const cancel = (id: string) => client.call("cancelTask", { params: { id } });
  const retry = (id: string) => client.call("retryTask", { params: { id } });

  async function events(id: string): Promise<TaskEvent[]> {
    const all: TaskEvent[] = [];
    for (;;) {
      const { items } = await client.call("listEvents", { params: { id }, query: { after: all.at(-1)?.seq } });
      if (items.length === 0) return all;
      all.push(...items);
    }
  }

  async function diff(id: string): Promise<Buffer> {
    const response = await client.download(id, "diff");
    return Buffer.from(await response.arrayBuffer());
  }

  return { submit, task, until, ended, run, say, cancel, retry, events, diff };
}
