import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type Docker from "dockerode";
import { execa, execaNode, execaSync } from "execa";
import { removeFolder, temporaryFolder } from "../support/folders.ts";
import { createRepo, type Files, GIT_ENV } from "../support/git.ts";
import { install, PACKAGES } from "./downloads.ts";
import { AGENTS, type AgentName, agentImage, MODEL, sandcastleImage } from "./peer-images.ts";
import { FILE } from "./script.ts";
import { type Side, TASK_TIMEOUT_MS } from "./side.ts";

export interface PeerStage {
  docker: Docker;
  common: string;
  /** The relay's. It also tells this run's peers from other containers. */
  network: string;
  files: Files;
}

/** `docker run` and an agent. The result is a commit in the stopped container, whose removal is not timed. */
export async function dockerRunSide(name: AgentName, stage: PeerStage): Promise<Side> {
  const image = await agentImage(name, stage.common);
  return {
    ...containersOf(stage),
    needsCommit: true,
    async run(prompt) {
      const container = `drydock-bench-${randomUUID()}`;
      const args = ["run", `--name=${container}`, `--network=${stage.network}`, image, name, ...AGENTS[name].args];
      await execa("docker", [...args, prompt], { stdin: "ignore", timeout: TASK_TIMEOUT_MS, killSignal: "SIGKILL" });
      return () => committedIn(container);
    },
  };
}

/** Sandcastle's `run`, in a process that has loaded it already. The result is a branch of the host's repository. */
export async function sandcastleSide(stage: PeerStage): Promise<Side> {
  const imageName = await sandcastleImage(stage.common);
  const packages = await install(PACKAGES.sandcastle);
  const repo = createRepo(stage.files, { bare: false });
  const settings = JSON.stringify({ packages, model: MODEL, sandbox: { imageName, network: stage.network } });
  // Sandcastle copies Codex's sessions to the home folder.
  const home = temporaryFolder("home");
  writeFileSync(join(home, ".gitconfig"), "[user]\nname = agent\nemail = agent@example.com\n");
  const host = execaNode("test/bench/sandcastle-host.mjs", [repo.path, settings], { ipc: true, env: { HOME: home } });
  await Promise.race([host.getOneMessage(), host]);

  return {
    ...containersOf(stage),
    needsCommit: true,
    async run(prompt) {
      const branch = randomUUID();
      const answer = host.getOneMessage({ filter: (message) => (message as Answer).branch === branch });
      await host.sendMessage({ branch, prompt, timeoutMs: TASK_TIMEOUT_MS });
      const { error } = (await answer) as Answer;
      if (error) throw new Error(error);
      return () => repo.read(branch, FILE).toString();
    },
    close() {
      host.kill();
      return Promise.allSettled([host]);
    },
  };
}

interface Answer {
  branch: string;
  error?: string;
}

/** Only one side works at a time, so all that share the relay's network are its own. */
function containersOf({ docker, network }: PeerStage): Pick<Side, "containers" | "tidy"> {
  const list = async (all: boolean) =>
    (await docker.listContainers({ all }))
      .filter(({ HostConfig }) => HostConfig.NetworkMode === network)
      .map(({ Id }) => docker.getContainer(Id));
  return {
    containers: () => list(false),
    async tidy() {
      await Promise.all((await list(true)).map((container) => container.remove({ force: true })));
    },
  };
}

function committedIn(container: string): string {
  const folder = temporaryFolder("result");
  execaSync("docker", ["cp", `${container}:/workspace/.git`, folder]);
  const { stdout } = execaSync("git", ["show", `HEAD:${FILE}`], {
    cwd: folder,
    env: GIT_ENV,
    stripFinalNewline: false,
  });
  removeFolder(folder);
  return stdout;
}
