import { expect, test } from "vitest";
import { gate } from "../support/gate.ts";
import { createRepo } from "../support/git.ts";
import { type Call, shell, tool } from "../support/model.ts";
import { startSuite } from "../support/suite.ts";

const GITHUB_TOKEN = "ghp_madeUpForThisTest0123456789";
const { model, drydock } = await startSuite({
  DRYDOCK_CONCURRENCY: "4",
  DRYDOCK_GITHUB_TOKEN: GITHUB_TOKEN,
  DRYDOCK_SANDBOX_MEMORY_MB: "300",
  DRYDOCK_SANDBOX_PROCESSES: "200",
  DRYDOCK_SANDBOX_CPUS: "1",
});
const repo = createRepo({ "AGENTS.md": "Speak like a sailor.\n", "lines.txt": "one\ntwo\nthree\n" });
for (let n = 0; n < 20; n++) repo.commit({ count: `${n}\n` });

/** Runs the calls in one task, and gives each one's output under its name. */
async function outputsOf<Name extends string>(prompt: string, calls: Record<Name, string | Call>) {
  model.script(prompt, [
    Object.values<string | Call>(calls).map((call) => (typeof call === "string" ? shell(call) : call)),
  ]);
  expect(await drydock.run(repo, prompt)).toMatchObject({ status: "completed", error: null });
  const outputs = model.toolOutputs(prompt);
  return Object.fromEntries(Object.keys(calls).map((name, index) => [name, outputs[index]])) as Record<Name, string>;
}

test.concurrent("commands never wait for a person, and reach bash unchanged", async () => {
  expect(
    await outputsOf("unattended", {
      log: "git log",
      commit: "git commit --allow-empty",
      read: "read x",
      next: "cd /tmp; export KEPT=1; echo next",
      fresh: 'echo "$PWD [$KEPT]"; echo out; echo err > /dev/stderr; echo out',
      awk: `awk 'BEGIN {\n  print "it'"'"'s \\"quoted\\""\n}'`,
      unclosed: "echo 'open",
      home: "git config --global a.b c && git config a.b && id -un",
    }),
  ).toEqual({
    log: expect.stringMatching(/Start the project\n$/),
    commit: "Aborting commit due to empty commit message.\n[Exit code 1]",
    read: "[Exit code 1]",
    next: "next\n",
    fresh: "/workspace []\nout\nerr\nout\n",
    awk: 'it\'s "quoted"\n',
    unclosed: expect.stringMatching(/unexpected EOF.*\n\[Exit code 2\]$/),
    home: "c\nagent\n",
  });
});

test.concurrent("output far past the container's memory keeps its two ends", async () => {
  const { lines, oneLine } = await outputsOf("flood", {
    lines: "echo start; yes | head -c 1000000000; echo end",
    oneLine: "head -c 150000000 /dev/zero",
  });
  expect(lines).toMatch(/^start\n[y\n]+\[… 999970010 of 1000000010 bytes dropped …\]\n[y\n]+end\n$/);
  expect(oneLine).toBe(`${"\0".repeat(15_000)}\n[… 149970000 of 150000000 bytes dropped …]\n${"\0".repeat(15_000)}`);
});

test.concurrent("a timeout ends a command's children, and a background process lives on", async () => {
  expect(
    await outputsOf("processes", {
      background: "sleep 601 & echo started",
      slow: tool("shell", { command: "sleep 602 & sleep 603", timeout_seconds: 1 }),
      left: "pgrep -a sleep | cut -d' ' -f2-",
      memory: "head -c 1G /dev/zero | tail",
      after: "echo alive",
    }),
  ).toEqual({
    background: "started\n",
    slow: expect.stringMatching(/^\[Killed after 1 s/),
    left: "sleep 601\n",
    memory: expect.stringContaining("[Exit code 137: killed, perhaps for want of memory]"),
    after: "alive\n",
  });
});

test.concurrent("the file tools answer, and a mistake comes back as advice", async () => {
  expect(
    await outputsOf("tools", {
      part: tool("read", { path: "lines.txt", offset: 2, limit: 1 }),
      found: tool("search", { pattern: "^t", glob: "*.txt" }),
      nothing: tool("search", { pattern: "--absent" }),
      missing: tool("read", { path: "absent" }),
      pipe: "mkfifo /tmp/pipe",
      readPipe: tool("read", { path: "/tmp/pipe" }),
      writePipe: tool("write", { path: "/tmp/pipe", content: "x" }),
      twice: tool("edit", { path: "lines.txt", old_text: "t", new_text: "T" }),
      nul: "echo \0",
      unknown: tool("browse", {}),
      wrong: tool("shell", {}),
      broken: tool("shell", '{"command": "touch cut'),
    }),
  ).toEqual({
    part: "2\ttwo\n[3 lines in all. Go on with offset 3.]",
    found: "lines.txt:2:two\nlines.txt:3:three\n",
    nothing: "No matches.",
    missing: expect.stringContaining("There is no file absent."),
    pipe: "(no output)",
    readPipe: expect.stringContaining("is no file"),
    writePipe: expect.stringContaining("is no file"),
    twice: expect.stringContaining("more than once"),
    nul: expect.stringContaining("NUL character"),
    unknown: expect.stringContaining('There is no tool "browse"'),
    wrong: expect.stringContaining("at command"),
    broken: expect.stringContaining("the call was not run"),
  });
  expect(model.requests.find(({ marker }) => marker === "tools").messages[0].content).toContain("Speak like a sailor.");
});

test("a sandbox has only loopback, no credentials, no hold on its agent and no sight of its neighbour", async () => {
  const held = gate();
  model.script("neighbour", [shell("echo x | tee neighbour-file {/tmp,/dev/shm,~}/neighbour-file"), held.turn]);
  const neighbour = await drydock.submit(repo, "neighbour");
  await held.reached();

  await expect.poll(drydock.containers).toHaveLength(1);
  const [{ Id }] = await drydock.containers();
  const container = await drydock.docker.getContainer(Id).inspect();
  expect(container.Mounts).toEqual([]);
  expect(container.HostConfig).toMatchObject({ NetworkMode: "none", Memory: 300 << 20, PidsLimit: 200 });
  expect(container.HostConfig.NanoCpus).toBe((await drydock.docker.info()).CpuCfsQuota ? 1e9 : 0);

  const secrets = [model.apiKey, drydock.token, GITHUB_TOKEN, drydock.env.DRYDOCK_DATABASE_URL];
  for (const secret of secrets) expect(JSON.stringify(container)).not.toContain(secret);
  // In brackets, a pattern does not find itself in the list of processes.
  const patterns = secrets.map((secret) => `-e '[${secret[0]}]${secret.slice(1).replace(/\?.*/, "")}'`).join(" ");
  const written = "/workspace /home /tmp /etc /opt /run /var/lib/drydock";
  const agent = "$PPID";

  const seen = await outputsOf("look around", {
    interfaces: "node -p 'Object.keys(os.networkInterfaces()).join()'",
    model: `curl -s ${model.url}`,
    secrets: `env | grep ${patterns}; grep -rlsa ${patterns} ${written} /proc/[0-9]*/{environ,cmdline}; echo searched`,
    neighbour: `find ${written} /dev/shm -name neighbour-file 2>/dev/null; echo searched`,
    rights: "id -u; grep -E 'CapEff|CapPrm|NoNewPrivs' /proc/self/status",
    agent: `ps -o args= ${agent}`,
    signal: `kill -0 ${agent}`,
    channel: `: > /proc/${agent}/fd/1`,
    program: tool("write", { path: "/opt/drydock/agent.cjs", content: "" }),
  });
  expect(seen).toEqual({
    interfaces: "lo\n",
    model: "[Exit code 7]",
    secrets: "searched\n",
    neighbour: "searched\n",
    rights: "1000\nCapPrm:\t0000000000000000\nCapEff:\t0000000000000000\nNoNewPrivs:\t1\n",
    agent: expect.stringContaining("agent.cjs"),
    signal: expect.stringContaining("Operation not permitted"),
    channel: expect.stringContaining("Permission denied"),
    program: expect.stringContaining("Permission denied"),
  });

  held.open();
  const { result } = await drydock.until(neighbour.id, "completed");
  const { later } = await outputsOf("look again", { later: `git cat-file -e ${result.commit}` });
  expect(later).toBe("[Exit code 1]");
});
