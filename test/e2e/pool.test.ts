import { expect, test } from "vitest";
import { createRepo } from "../support/git.ts";
import { shell } from "../support/model.ts";
import { startSuite } from "../support/suite.ts";

const { model, drydock } = await startSuite({ DRYDOCK_POOL_SIZE: "1" });
const repo = createRepo({
  source: "one\n",
  ".gitignore": "built\n",
  ".drydock.yml": "setup: none\nrefresh: cp source built",
});
model.script("look around", [
  shell("cat built; ls /tmp/used; touch /tmp/used; grep -o 'containers/[0-9a-f]*' /proc/self/mountinfo | head -1"),
  "Looked.",
]);

async function look() {
  expect((await drydock.run(repo, "look around")).status).toBe("completed");
  const [built, used, container] = model.toolOutputs("look around")[0].split("\n");
  expect(used).toContain("No such file");
  return { built, container: container.replace("containers/", "") };
}

/** Waits for a spare other than those named, and for its agent to be idle. */
async function spare(...gone: string[]): Promise<string> {
  const running = async () =>
    (await drydock.containers()).filter(({ Id, State }) => State === "running" && !gone.includes(Id));
  await expect.poll(running).toHaveLength(1);
  await expect
    .poll(async () =>
      (await drydock.fetch("/metrics").then((answer) => answer.text())).includes("drydock_spare_sandboxes 1"),
    )
    .toBe(true);
  return (await running())[0].Id;
}

test("a started sandbox serves the next task once, and never an old commit", async () => {
  const first = await look();
  const waiting = await spare(first.container);
  expect(await look()).toEqual({ built: "one", container: waiting });

  await spare(waiting);
  repo.commit({ source: "two\n" });
  const moved = await look();
  expect(moved.built).toBe("two");
  const rebuilt = await spare(moved.container);
  expect(await look()).toEqual({ built: "two", container: rebuilt });

  await spare(rebuilt);
  repo.commit({ source: "one\n" });
  expect((await look()).built).toBe("one");
});

test("picking a repository starts a sandbox for it, a dead one is not used, and stopping leaves none", async () => {
  await drydock.restart();
  expect(await drydock.containers()).toEqual([]);
  await drydock.client.call("warmRepository", { body: { repo: repo.path } });
  await drydock.docker.getContainer(await spare()).kill();
  expect((await look()).built).toBe("one");
  await drydock.stop();
  expect(await drydock.containers()).toEqual([]);
});
