import { afterAll, beforeAll, expect, test } from "vitest";
import { type Drydock, startDrydock } from "../support/drydock.ts";
import { startGitHub } from "../support/github/index.ts";
import { shell, startModel, tool } from "../support/model.ts";

const model = await startModel();
const github = await startGitHub();
let drydock: Drydock;

beforeAll(async () => {
  drydock = await startDrydock({ model, github, env: { DRYDOCK_CONCURRENCY: "8" } });
});
afterAll(() => Promise.all([drydock.close(), model.close(), github.close()]));

test("eight tasks at once give eight pull requests with the right trees", async () => {
  const files = {
    ".drydock.yml": "setup: echo built > built.log\ntest: test -f built.log && cat features/*\n",
    ".gitignore": "*.log\n",
    "README.md": "# Shop\n\nFeatures: none\n",
  };
  const repo = github.createRepo("acme/shop", files);
  const numbers = [1, 2, 3, 4, 5, 6, 7, 8];

  // No agent goes on until all eight are at work, so they do run side by side.
  const arrived = new Set();
  let release = () => {};
  const allArrived = new Promise<void>((resolve) => {
    release = resolve;
  });
  for (const n of numbers) {
    model.script(`feature ${n}`, [
      async () => {
        if (arrived.add(n).size === numbers.length) release();
        await allArrived;
        return tool("write", { path: `features/${n}.txt`, content: `feature ${n} works\n` });
      },
      tool("edit", { path: "README.md", old_text: "none", new_text: String(n) }),
      shell("git add -A && git commit -qm wip && ls features"),
      `Added feature **${n}**.`,
    ]);
  }

  const submitted = await Promise.all(numbers.map((n) => drydock.submit("acme/shop", `Add feature ${n}`)));
  const tasks = await Promise.all(submitted.map(({ id }) => drydock.ended(id)));

  expect(repo.pulls).toHaveLength(8);
  for (const [index, { status, error, result }] of tasks.entries()) {
    const n = index + 1;
    expect({ status, error }).toEqual({ status: "completed", error: null });
    expect(result.proof).toMatchObject({ verdict: "passed", exitCode: 0 });
    expect(model.toolOutputs(`feature ${n}`).at(-1)).toBe(`${n}.txt\n`);

    expect(repo.head(result.branch)).toBe(result.commit);
    expect(repo.head(`${result.commit}^`)).toBe(repo.head("main"));
    expect(repo.files(result.branch)).toEqual({
      ...files,
      "README.md": `# Shop\n\nFeatures: ${n}\n`,
      [`features/${n}.txt`]: `feature ${n} works\n`,
    });

    const pull = repo.pulls.find(({ number }) => result.pullRequestUrl.endsWith(`/pull/${number}`));
    expect(pull).toMatchObject({ title: `Add feature ${n}`, draft: false });
    expect(pull.body).toContain(`Added feature **${n}**.`);
    expect(pull.body).toContain(`**Tests passed** on ${result.commit}`);
  }
  expect(await drydock.images()).toHaveLength(1);
  await expect.poll(drydock.containers).toEqual([]);
});
