import { once } from "node:events";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { type FromTerminal, OUTPUT_WINDOW_BYTES, type ToTerminal } from "../../protocol/terminal.ts";
import { startTeam } from "../people/team.ts";
import { startDrydock } from "../support/drydock.ts";
import { gate } from "../support/gate.ts";
import { shell } from "../support/model.ts";

const { model, github, drydock, join } = await startTeam({ DRYDOCK_MAX_TERMINALS: "0" });
const repo = github.createRepo("acme/app", {
  word: "before\n",
  ".drydock.yml": "setup: export BUILT=yes\ntest: none\n",
});
model.script("change", [shell("echo after > word")]);
const task = await drydock.run(repo, "change");

// The terminals are another process's, which shares only the database and has never seen the task.
const env = { DRYDOCK_DATABASE_URL: drydock.env.DRYDOCK_DATABASE_URL };
const worker = await startDrydock({ role: "worker", model, github, env });
afterAll(() => worker.close());

function open(id = task.id, headers: Record<string, string> = { authorization: `Bearer ${drydock.token}` }) {
  const socket = new WebSocket(`${drydock.url.replace("http", "ws")}/api/v1/tasks/${id}/terminal`, { headers });
  onTestFinished(() => socket.terminate());
  const send = (message: ToTerminal) => socket.send(JSON.stringify(message));
  const terminal = {
    socket,
    send,
    screen: "",
    isShown: true,
    news: [] as FromTerminal[],
    async hear(type: FromTerminal["type"]) {
      await expect.poll(() => terminal.news).toContainEqual(expect.objectContaining({ type }));
      return terminal.news.find((message) => message.type === type);
    },
    async enter(line: string, answer: RegExp) {
      await terminal.hear("ready");
      send({ type: "input", text: `${line}\r` });
      await expect.poll(() => terminal.screen.slice(-2000)).toMatch(answer);
    },
  };
  socket.on("message", (data) => {
    const message: FromTerminal = JSON.parse(String(data));
    if (message.type !== "output") return void terminal.news.push(message);
    const bytes = Buffer.from(message.base64, "base64");
    terminal.screen += bytes.toString("latin1");
    if (terminal.isShown) send({ type: "shown", bytes: bytes.length });
  });
  return terminal;
}

const allAreRemoved = () => expect.poll(worker.containers).toEqual([]);

test("it is a real terminal on the task's result, isolated as the agent was, and keeps nothing", async () => {
  const terminal = open();
  expect(await terminal.hear("ready")).toEqual({ type: "ready", commit: task.result?.commit, isResult: true });
  await terminal.enter("echo $(cat word; id -un; ls /sys/class/net; tty) $BUILT", /after agent lo \/dev\/pts\/\d+ yes/);

  for (let columns = 100; columns <= 150; columns++) terminal.send({ type: "resize", columns, rows: 33 });
  await terminal.enter('until [ "$(stty size)" = "33 150" ]; do sleep 0.05; done; echo $((6 * 7))nd', /42nd/);

  await terminal.enter("sh -c 'echo $((7 * 7))th; exec sleep 600'", /49th/);
  await terminal.enter("\x03", /\^C/);
  await terminal.enter("echo mine > word; echo status $?", /status 0/);
  terminal.socket.close();
  await allAreRemoved();
  expect(await drydock.task(task.id)).toEqual(task);

  const next = open();
  await next.enter("cat word; exit", /after/);
  expect(await next.hear("ended")).toMatchObject({ reason: "The shell has exited." });
  await allAreRemoved();
});

test("a task that has no result yet opens at its start, beside its agent", async () => {
  const thinking = gate();
  model.script("think", [shell("echo unstored > word"), thinking.turn]);
  const { id } = await drydock.submit(repo, "think");
  await thinking.reached();
  const terminal = open(id);
  expect(await terminal.hear("ready")).toMatchObject({ commit: repo.head(), isResult: false });
  await terminal.enter("cat word", /before/);
  thinking.open();
  expect(await drydock.ended(id)).toMatchObject({ status: "completed" });
});

test("output waits until it has been shown, and none is lost", async () => {
  await allAreRemoved();
  const terminal = open();
  await terminal.enter("echo $((6 * 7))", /42.*\$ $/s);
  const before = terminal.screen.length;
  terminal.isShown = false;
  terminal.send({ type: "input", text: "seq 60000\r" });
  await expect.poll(() => terminal.screen.length - before).toBeGreaterThanOrEqual(OUTPUT_WINDOW_BYTES);
  expect(terminal.screen.length - before).toBeLessThan(OUTPUT_WINDOW_BYTES + 8000);

  terminal.isShown = true;
  terminal.send({ type: "shown", bytes: OUTPUT_WINDOW_BYTES });
  await expect.poll(() => terminal.screen.slice(-200)).toContain("60000\r\n");
  expect(terminal.screen.includes(Array.from({ length: 60_000 }, (_, n) => n + 1).join("\r\n"))).toBe(true);
});

test("a third terminal and a bad message are refused", async () => {
  await allAreRemoved();
  const [first, second] = [open(), open()];
  await Promise.all([first.hear("ready"), second.hear("ready")]);
  expect(await open().hear("ended")).toMatchObject({ reason: "You have 2 terminals open. Close one first." });

  first.send({ type: "resize", columns: 0, rows: 1 });
  expect(await first.hear("ended")).toMatchObject({ reason: expect.stringContaining("cannot read") });
});

test("only someone who may change the task gets one, and only while they may", async () => {
  for (const login of ["owner", "colleague", "onlooker"]) repo.setRole(login, "write");
  const [owner, colleague, onlooker] = [await join("owner"), await join("colleague"), await join("onlooker", "viewer")];
  const { id } = await drydock.ended(
    (await owner.post("/api/v1/tasks", { repo: repo.fullName, prompt: "Look." })).body.id,
  );

  const strangers = [{}, colleague.headers(), onlooker.headers(), { ...owner.headers(), origin: "http://127.0.0.1:1" }];
  const refusals = await Promise.all(strangers.map((headers) => once(open(id, headers).socket, "error")));
  expect(refusals.map(([{ message }]) => /\d+/.exec(message)?.[0])).toEqual(["401", "403", "403", "403"]);

  const terminal = open(id, owner.headers());
  await terminal.hear("ready");
  repo.setRole("owner", "read");
  await once(terminal.socket, "close");
  await allAreRemoved();
});

test("it ends with its worker, is refused while there is none, and ends when nothing is typed", async () => {
  await allAreRemoved();
  const terminal = open();
  await terminal.hear("ready");
  await worker.stop();
  expect(await terminal.hear("ended")).toMatchObject({ reason: "The worker is shutting down." });
  expect(await open().hear("ended")).toMatchObject({ reason: expect.stringContaining("No worker has room") });

  await worker.restart({ DRYDOCK_TERMINAL_IDLE_MINUTES: "0.01" });
  expect(await open().hear("ended")).toMatchObject({ reason: "Nothing was typed for 0.01 minutes." });
  await allAreRemoved();
});
