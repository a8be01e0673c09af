import { text } from "node:stream/consumers";
import { stripVTControlCharacters } from "node:util";
import type { NewTask } from "../../protocol/task.ts";
import type { Core } from "../core.ts";
import type { Actor } from "../people/actor.ts";
import { readArtifact } from "./artifacts.ts";
import { noSuchTask } from "./change.ts";
import { proofOf } from "./proof.ts";
import { submitTask } from "./submit.ts";

const QUOTED_LOG_LENGTH = 8000;

const PROPOSAL_REQUEST = `Write a .drydock.yml with which this repository's tests run

Drydock prepares a repository once, with a network, and then runs its tests in containers with none. That went wrong here, as shown below. Find the cause from the manifests, the CI workflows and the docs, and write or mend .drydock.yml at the root. Change nothing else. Nothing is installed in your sandbox, so you cannot try it: say so in your reply.

Every key is optional, and replaces what Drydock would work out for itself:
- image: a Linux image with glibc
- packages: a list of Debian packages
- setup: commands that install dependencies, with a network
- refresh: commands that rebuild what depends on the source, offline
- start: commands that start services on localhost in the background, offline
- test: the test command, or none
- env: NAME: value`;

export function checkEnvironment(core: Core, actor: Actor, where: Pick<NewTask, "repo" | "base">): Promise<string> {
  return submitTask(core, actor, { ...where, prompt: "Check the environment", plan: { mode: "check" } });
}

/** Returns the id of a new task that is told what this one ran into. */
export async function proposeSettings(core: Core, actor: Actor, taskId: string): Promise<string> {
  const task = await core.db.task.findUnique({ where: { id: taskId }, include: { repository: true, result: true } });
  if (!task) throw noSuchTask(taskId);
  const { result, cause, repository, base } = task;
  const log = result ? await text(readArtifact(core.db, result.id, "testLog")) : "";
  const evidence = [
    cause,
    ...(result ? proofOf(result).warnings : []),
    stripVTControlCharacters(log).slice(-QUOTED_LOG_LENGTH),
  ];
  const prompt = [PROPOSAL_REQUEST, ...evidence].filter(Boolean).join("\n\n");
  return submitTask(core, actor, { repo: repository.name, base, prompt, bare: true });
}
