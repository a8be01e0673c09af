import { Failure } from "../../core/failure.ts";
import type { AgentName, Priority } from "../../protocol/task.ts";
import { reportBatch } from "./batch.ts";
import { Clone } from "./clone.ts";
import { inferTarget, type Target } from "./infer.ts";
import { type MessageOptions, readMessage } from "./message.ts";
import { styled, tell } from "./output.ts";
import { repositoryNamed, Server } from "./server.ts";
import { report, type WaitOptions } from "./wait.ts";

export interface RunOptions extends MessageOptions, WaitOptions {
  repo?: string[];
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
  const repos = options.repo?.map(repositoryNamed) ?? [];
  if (repos.length > 1 && options.image)
    throw new Failure("usage", "An image can go to only one repository at a time.");
  const { repo, base } = repos[0] ? { repo: repos[0], base: options.base } : await targetOfClone(options.base);

  const body = {
    ...(await readMessage(words, options)),
    base,
    attempts,
    models,
    agent,
    priority,
    holdForReview,
    maxCost,
  };
  const headers: Record<string, string> = key ? { "idempotency-key": encodeURIComponent(key) } : {};
  if (repos.length > 1)
    await reportBatch(server, await server.call("createBatch", { body: { ...body, repos }, headers }), options);
  else await report(server, await server.call("createTask", { body: { ...body, repo }, headers }), options);
}

export async function say(id: string, words: string[], options: MessageOptions & WaitOptions): Promise<void> {
  const server = new Server();
  const params = { id: await server.idOf(id) };
  const body = await readMessage(words, options);
  await report(server, await server.call("sendMessage", { params, body }), options);
}

async function targetOfClone(base: string | undefined): Promise<Target> {
  const target = await inferTarget(await Clone.around(".", "Name a repository with --repo."), base);
  tell(`On ${target.repo}, from ${target.base ?? "the default branch"}.`);
  for (const sentence of target.leftOut) tell(styled("yellow", sentence));
  return target;
}
