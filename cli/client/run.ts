import type { AgentName, Priority } from "../../protocol/task.ts";
import { Clone } from "./clone.ts";
import { inferTarget, type Target } from "./infer.ts";
import { type MessageOptions, readMessage } from "./message.ts";
import { styled, tell } from "./output.ts";
import { repositoryNamed, Server } from "./server.ts";
import { report, type WaitOptions } from "./wait.ts";

export interface RunOptions extends MessageOptions, WaitOptions {
  repo?: string;
  base?: string;
  attempts?: number;
  model?: string[];
  agent?: AgentName;
  priority?: Priority;
  hold?: boolean;
  maxCost?: number;
  key?: string;
}

export async function run(words: string[], options: RunOptions): Promise<void> {
  const { attempts, model: models, agent, priority, hold: holdForReview, maxCost, key } = options;
  const server = new Server();
  const { repo, base, leftOut } = await targetOf(options);
  const message = await readMessage(words, options);

  if (!options.repo) tell(`On ${repo}, from ${base ?? "the default branch"}.`);
  for (const sentence of leftOut) tell(styled("yellow", sentence));
  const task = await server.call("createTask", {
    body: { ...message, repo, base, attempts, models, agent, priority, holdForReview, maxCost },
    headers: key ? { "idempotency-key": encodeURIComponent(key) } : {},
  });
  await report(server, task, options);
}

export async function say(id: string, words: string[], options: MessageOptions & WaitOptions): Promise<void> {
  const server = new Server();
  const params = { id: await server.idOf(id) };
  const body = await readMessage(words, options);
  await report(server, await server.call("sendMessage", { params, body }), options);
}

async function targetOf({ repo, base }: RunOptions): Promise<Target> {
  if (!repo) return inferTarget(await Clone.around(".", "Name a repository with --repo."), base);
  return { repo: repositoryNamed(repo), base, leftOut: [] };
}
