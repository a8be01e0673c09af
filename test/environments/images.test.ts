// These use the package registries that this machine reaches.
import { describe, expect, inject, test } from "vitest";
import { createRepo } from "../support/git.ts";
import { CLOSED_ADDRESS } from "../support/loopback.ts";
import { startHarness } from "./harness.ts";

const { drydock, run } = await startHarness();

/** Stands for a user's image: no Node, git or ripgrep, and a user, entry point and variable of its own. */
async function makeBareImage() {
  const script = "rm -r /opt/drydock /usr/bin/{git,rg} /usr/lib/git-core /home/agent; sed -i s/agent/app/ /etc/passwd";
  const container = await drydock.docker.createContainer({
    Image: inject("sandboxImage"),
    Cmd: ["bash", "-c", script],
    HostConfig: { NetworkMode: "none" },
  });
  await container.start();
  await container.wait();
  const changes = ["USER app", 'ENTRYPOINT ["false"]', "ENV FLAVOUR=bare"].join("\n");
  return (await container.commit({ changes }).finally(() => container.remove())).Id;
}
// It has no tag, so Docker removes it along with the last snapshot that was built on it.
const bareImage = await makeBareImage();

describe.concurrent("environments", () => {
  test("a devcontainer.json gives the image and set-up, which need neither Node nor git", async () => {
    const repo = createRepo({
      ".devcontainer/devcontainer.json": `{
        // Comments and trailing commas are allowed.
        "image": "${bareImage}", "postCreateCommand": ["touch", "/tmp/set up"],
      }`,
      ".drydock.yml": 'test: test -f "/tmp/set up" && grep bare new',
    });
    const task = await run(repo, "git config --global a.b c; echo $FLAVOUR $(whoami) $(git log --format=%s) | tee new");
    expect(task).toMatchObject({ output: "bare agent Start the project\n", verdict: "passed" });
  });

  test("an image that cannot be had fails the task, unless only a devcontainer.json names it", async () => {
    const image = `${CLOSED_ADDRESS}/missing`;
    const repo = createRepo({ ".devcontainer.json": JSON.stringify({ image, postCreateCommand: "false" }) });
    expect(await run(repo)).toMatchObject({ status: "completed", notices: expect.stringContaining("did not work") });
    repo.commit({ ".drydock.yml": `image: ${image}` });
    expect((await run(repo)).error).toContain(`The image ${image} could not be pulled`);

    const [snapshot] = await drydock.images();
    repo.commit({ ".drydock.yml": `image: ${snapshot.RepoTags[0]}` });
    expect((await run(repo)).error).toContain("is a snapshot");
  });

  test("packages are installed, and commands still have no privileges", async () => {
    const repo = createRepo({ ".drydock.yml": "packages: [hello]\nsetup: grep CapEff /proc/self/status > ~/caps" });
    expect((await run(repo, "hello; cat ~/caps")).output).toBe("Hello, world!\nCapEff:\t0000000000000000\n");
  });

  test("in a pnpm workspace on the Node that it asks for, breaking a package fails its dependant", async () => {
    const repo = createRepo({
      ".nvmrc": "22\n",
      ".gitignore": "node_modules\ndist\n",
      "package.json": "{}",
      "pnpm-workspace.yaml": "packages: [packages/*]",
      "pnpm-lock.yaml": `lockfileVersion: '9.0'
importers:
  .: {}
  packages/lib: {}
  packages/app:
    dependencies:
      lib: {specifier: 'workspace:*', version: 'link:../lib'}
`,
      "packages/lib/package.json": JSON.stringify({
        name: "lib",
        main: "dist/index.js",
        scripts: { build: "mkdir -p dist && cp index.js dist" },
      }),
      "packages/lib/index.js": "exports.answer = 42",
      "packages/app/package.json": JSON.stringify({
        dependencies: { lib: "workspace:*" },
        scripts: { test: "node -e \"assert.equal(require('lib').answer, 42)\"" },
      }),
    });
    const check = "(cd packages/app && pnpm --silent test) && node --version";
    const task = await run(repo, `${check}; sed -i s/42/41/ packages/lib/index.js`);
    expect(task).toMatchObject({ output: expect.stringMatching(/^v22\./), verdict: "failed" });
  });
});
