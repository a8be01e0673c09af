// The dashboard and `drydock ls`, on an install with many stored tasks and many at work. Each title gives its target.
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import type { Page } from "playwright-core";
import { step } from "../../../infra/progress.ts";
import { GROUPS } from "../../../protocol/groups.ts";
import { launchChromium } from "../../browser/chromium.ts";
import { createRepo } from "../../support/git.ts";
import { CLI, type Drydock, launchDrydock } from "../../support/launch.ts";
import { waitFor } from "../../support/wait.ts";
import { ALONE } from "../alone.ts";
import { timed } from "../machine.ts";
import type { Stage } from "../stage.ts";
import { seedTasks } from "./seed.ts";
import { longestTask, scriptKilobytes, signedInTabs, timeUntil } from "./tab.ts";
import { LARGE_CHANGE, startTalker, type Talker } from "./talker.ts";

const STORED = 10_000;
const STREAMING = 50;
const DIFF_LINES = 20_000;
const SEARCHES = ["fix", "time zones", "refunds", "T4242", "nothing like it"];

interface Scene {
  drydock: Drydock;
  talker: Talker;
  newTab: () => Promise<Page>;
  add: (row: string, value: number) => void;
}

export async function dashboard({ services, results }: Pick<Stage, "services" | "results">): Promise<void> {
  const [talker, browser] = await Promise.all([startTalker(DIFF_LINES), launchChromium()]);
  let drydock: Drydock | undefined;
  try {
    drydock = await launchDrydock(services, { model: talker, env: { DRYDOCK_CONCURRENCY: String(STREAMING) } });
    const newTab = await signedInTabs(browser, drydock);
    await measure({ drydock, talker, newTab, add: (row, value) => results.add(row, ALONE, value) });
  } finally {
    await Promise.all([browser.close(), drydock?.close()]);
    await talker.close();
  }
}

async function measure(scene: Scene): Promise<void> {
  const { drydock, talker } = scene;
  const repo = createRepo({ ".drydock.yml": "test: none\n" });
  const [large] = await step(`Storing ${STORED} tasks`, () =>
    Promise.all([
      drydock.run(repo, LARGE_CHANGE),
      seedTasks(drydock.env.DRYDOCK_DATABASE_URL ?? "", { tasks: STORED, events: STORED * 10 }),
    ]),
  );
  await step("First screens", () => firstScreens(scene, large.id));
  await step("drydock ls", () => commandLine(scene));

  const ids: string[] = [];
  await step(`Starting ${STREAMING} tasks`, async () => {
    for (let number = 0; number < STREAMING; number++) ids.push((await drydock.submit(repo, `Stream ${number}.`)).id);
    await waitFor(
      async () => talker.speaking() === STREAMING,
      () => `all tasks to stream\n${drydock.output()}`,
      120_000,
    );
  });
  await step("Lists under load", () => lists(scene));
  await step("The home page under load", () => homePage(scene, ids));
  await step("A task's page under load", () => taskPage(scene, ids[0] ?? ""));
}

async function firstScreens({ newTab, add }: Scene, id: string): Promise<void> {
  for (const [name, path, shown] of [
    ["home", "/", "article"],
    ["a task", `/tasks/${id}`, "text=Written."],
  ] as const) {
    const page = await newTab();
    await page.goto(path);
    await page.locator(shown).first().waitFor();
    add(`Script on the first screen: ${name} (KB with gzip, at most 200)`, await scriptKilobytes(page));
    await page.close();
  }

  for (let round = 0; round < 5; round++) {
    const page = await newTab();
    await page.addInitScript(`window.appeared = appearance(".diff-line")`);
    await page.goto(`/tasks/${id}/changes`);
    const title = `First screen of a ${DIFF_LINES.toLocaleString("en")}-line diff`;
    add(
      `${title}, in a new tab with no cache`,
      await page.evaluate<number>("appeared.then((at) => at - performance.timeOrigin)"),
    );

    await page.goto(`/tasks/${id}`);
    await page.getByText("Written.").first().waitFor();
    const click = () => page.evaluate(`document.querySelector("a[href$='/changes']").click()`);
    add(`${title}, from the task's page (at most 500)`, await timeUntil(page, ".diff-line", "", click));
    await page.close();
  }
}

async function commandLine({ drydock, add }: Scene): Promise<void> {
  const env = { PATH: process.env.PATH, DRYDOCK_URL: drydock.url, DRYDOCK_TOKEN: drydock.token };
  const run = (...args: string[]) => timed(() => execa(process.execPath, args, { env, extendEnv: false }));
  for (let round = 0; round < 15; round++) {
    const [bare, ls] = [await run("-e", "0"), await run(CLI, "ls")];
    add("`drydock ls`", ls);
    add("`drydock ls`, in times `node -e 0` (at most 3)", ls / bare);
  }
}

async function lists({ drydock: { client }, add }: Scene): Promise<void> {
  for (let round = 0; round < 8; round++) {
    for (const group of GROUPS) {
      add("List a group, under load (at most 50)", await timed(() => client.call("listTasks", { query: { group } })));
    }
    add("Count the groups, under load (at most 50)", await timed(() => client.call("countTasks", {})));
    for (const search of SEARCHES) {
      add("Search, under load (at most 50)", await timed(() => client.call("listTasks", { query: { search } })));
    }
  }
}

async function homePage({ drydock, newTab, add }: Scene, ids: string[]): Promise<void> {
  async function open(): Promise<Page> {
    const tab = await newTab();
    await tab.goto("/?group=working");
    await tab.locator("article").first().waitFor();
    add("Longest task of the home page, while it loads with no cache (at most 100)", await longestTask(tab));
    return tab;
  }
  for (let round = 0; round < 4; round++) await (await open()).close();
  const page = await open();

  const inUse = "Longest task of the home page, for each second of use (at most 100; 0: under 50)";
  const search = page.locator("input[type=search]");
  const uses = [
    ...Array.from({ length: 3 }, () => async () => {}),
    () => page.locator("nav a[href='/']").click(),
    ...Array.from({ length: 4 }, () => () => page.mouse.wheel(0, 1500)),
    () => search.pressSequentially("refunds", { delay: 60 }),
    () => search.clear(),
  ];
  for (const use of uses) {
    await Promise.all([use(), sleep(1000)]);
    add(inUse, await longestTask(page));
  }

  await page.goto("/?group=queued");
  await page.getByText("No tasks here").waitFor();
  const { repo } = await drydock.task(ids[0] ?? "");
  for (let round = 0; round < 10; round++) {
    const prompt = `Arrival ${round}.`;
    add(
      "From submitting a task to its row on screen, under load",
      await timeUntil(page, "article", prompt, () => drydock.submit(repo, prompt)),
    );
  }
  await page.close();
}

async function taskPage({ drydock, talker, newTab, add }: Scene, id: string): Promise<void> {
  const page = await newTab();
  await page.goto(`/tasks/${id}`);
  await page.getByText("thinking").first().waitFor();
  await longestTask(page);

  const shown = new Map<string, number>();
  while (shown.size < 30) {
    const word = `marker${shown.size}x`;
    let saidAt = 0;
    await timeUntil(page, "main", word, async () => {
      while (!talker.say("Stream 0.", word)) await sleep(20);
      saidAt = Date.now();
    });
    const shownAt = await page.evaluate<number>("appeared");
    add("From the model's word to the screen, under load", shownAt - saidAt);
    shown.set(word, shownAt);
    await sleep(130);
  }
  add("Longest task of a task's page (at most 100; 0: under 50)", await longestTask(page));

  const events = await drydock.events(id);
  for (const [word, shownAt] of shown) {
    const event = events.find((one) => one.type === "text" && one.text.includes(word));
    if (event) add("From an event to the screen, under load (at most 100)", shownAt - Date.parse(event.at));
  }
  await page.close();
}
