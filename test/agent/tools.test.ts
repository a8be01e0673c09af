// The sandbox's tools, called over the channel as the worker calls them.
import { statSync } from "node:fs";
import { afterAll, expect, inject, test } from "vitest";
import { readConfig } from "../../core/config.ts";
import { AgentMessage } from "../../protocol/agent.ts";
import { jsonLine } from "../../protocol/json-lines.ts";
import { Containers } from "../../worker/sandbox/containers.ts";
import { type Call, shell, tool } from "../support/model.ts";
import { dockerObjects } from "../support/services.ts";

const { docker } = dockerObjects(inject("dockerHost"), "");
const limits = { ...readConfig({}), sandboxMemoryMb: 300, sandboxCpus: 1, sandboxProcesses: 200 };
const containers = new Containers(docker, await docker.info(), "tools-test", limits, console as never);
const { channel } = await containers.start(inject("sandboxImage"), new AbortController().signal);
afterAll(() => containers.removeAll());

/** One agent's turn, on a stream of its own. */
function turn(calls: Call[], briefing: object = {}) {
  return channel.exchange("agent", 60_000, undefined, async (stream) => {
    const incoming = channel.messages(stream, AgentMessage);
    const next = async () => (await incoming.next()).value as Record<string, never>;
    stream.write(jsonLine({ model: "compatible/any", keepsChanges: true, allowedHosts: [], ...briefing }));
    stream.write(jsonLine({ calls }));
    const [{ tools }] = [await next(), await next()];
    const results = [];
    for (const _ of calls) results.push(await next());
    return { tools: tools as { name: string }[], results };
  });
}

async function outputs(...calls: Call[]): Promise<string[]> {
  return (await turn(calls)).results.map(({ output }) => output);
}

const IMAGES = {
  jpeg: "/9j/4AAQSkZJRgABAQAAAQABAAD/2wBDAP//////////////////////////////////////////////////////////////////////////////////////wAALCAACAAMBAREA/8QAFAABAAAAAAAAAAAAAAAAAAAAA//EABQQAQAAAAAAAAAAAAAAAAAAAAD/2gAIAQEAAD8AN//Z",
  gif: "R0lGODdhAwACAIEAAAAAAAAAAAAAAAAAACwAAAAAAwACAAAIBgABCBwYEAA7",
  webp: "UklGRiQAAABXRUJQVlA4IBgAAAAwAQCdASoDAAIAAUAmJaQAA3AA/v02aAA=",
};

const patch = (body: string) => tool("apply_patch", { patch: `*** Begin Patch\n${body}\n*** End Patch` });

test("a model is offered the editing tool that it knows, or none, in under 2.8 KB", async () => {
  const always = ["shell", "process", "read", "search", "glob"];
  for (const [briefing, editors] of [
    [{ model: "anthropic/claude-sonnet-4-5" }, ["write", "edit"]],
    [{ model: "openai/gpt-4o" }, ["write", "edit"]],
    [{ model: "openai/gpt-5.1-codex" }, ["apply_patch"]],
    [{ keepsChanges: false }, []],
  ] as const) {
    const { tools } = await turn([shell("true")], briefing);
    expect(tools.map(({ name }) => name)).toEqual([...always, ...editors]);
    expect(JSON.stringify(tools).length).toBeLessThan(2800);
  }
  const { results } = await turn([tool("write", { path: "no", content: "" }), shell("ls no")], { keepsChanges: false });
  expect(results).toMatchObject([{ isError: true }, { isError: true }]);
});

test("the agent stays small, since every sandbox loads it", () => {
  expect(statSync("dist/sandbox/agent.cjs").size).toBeLessThan(120_000);
});

test("a patch changes all of its files or none", async () => {
  const state = shell("cd p; find . -printf '%p %m %l\\n' | sort; cat run link; ls /tmp | grep -c deleted");
  const steps = `*** Add File: p/new/file\n+new\n*** Delete File: p/link\n*** Update File: p/run\n*** Move to: p/moved\n-1\n+2`;
  const [, before, mismatch, unwritable, taken, after, applied, result] = await outputs(
    shell("mkdir p; cd p; printf '1\\r\\n' > run; chmod 755 run; echo x > other; ln -s other link"),
    state,
    patch(`${steps}\n*** Update File: p/other\n-y\n+z`),
    patch(`${steps}\n*** Update File: p/other\n*** Move to: p/far/away/other\n*** Add File: /etc/forbidden\n+a`),
    patch(`${steps}\n*** Update File: p/other\n*** Move to: p/moved`),
    state,
    patch(steps),
    shell("cd p; find . ! -type d -printf '%p %m\\n' | sort; cat moved new/file; ls /tmp | grep deleted || true"),
  );
  expect(mismatch).toMatch(/^No file was changed, because of p\/other\. Chunk 1's old lines are not in the file/);
  expect(unwritable).toMatch(/^No file was changed.*Check its folders and permissions/);
  expect(taken).toMatch(/^No file was changed.*p\/moved is there already/);
  expect(after).toBe(before);
  expect(applied).toBe("Wrote p/new/file.\nDeleted p/link.\nMoved p/run to p/moved.");
  expect(result).toBe("./moved 755\n./new/file 644\n./other 644\n2\r\nnew\n");
});

test("agents that edit one file at once lose nothing", async () => {
  const names = [..."abcdef"];
  await outputs(tool("write", { path: "shared", content: names.join("") }));
  await Promise.all(
    names.map((name) => outputs(tool("edit", { path: "shared", old_text: name, new_text: name.toUpperCase() }))),
  );
  expect(await outputs(shell("cat shared"))).toEqual(["ABCDEF"]);
});

test("reads run side by side, answer in order, and never overtake a change", async () => {
  // A search of a pipe waits for its writer, and this writer serves the second search first.
  const writer = "mkfifo /tmp/1 /tmp/2; (echo two > /tmp/2; echo one > /tmp/1; ) > /dev/null 2>&1 &";
  const [find, read] = [(path: string) => tool("search", { pattern: "o", path }), tool("read", { path: "order" })];
  const write = (content: string) => tool("write", { path: "order", content });
  expect(await outputs(shell(writer), find("/tmp/1"), find("/tmp/2"), write("a"), read, write("b"), read)).toEqual([
    "(no output)",
    "/tmp/1:1:one\n",
    "/tmp/2:1:two\n",
    "Wrote order.",
    "1\ta\n",
    "Wrote order.",
    "1\tb\n",
  ]);
});

test("glob lists what git does not ignore", async () => {
  const glob = (pattern: string, path?: string) => tool("glob", { pattern, path });
  const [, ...listed] = await outputs(
    shell(
      "git init -q; mkdir -p g/src/deep g/vendor g/many; cd g; echo vendor > .gitignore; touch src/{a.ts,'b c.js',deep/d.ts} vendor/e.ts",
    ),
    glob("**/*", "g"),
    glob("g/src/*.{ts,js}"),
    glob("/workspace/g/**/d.ts"),
    glob("./*.ts", "/workspace/g/src"),
    glob("*.absent"),
    glob("[", "g"),
    glob("*", "absent"),
    shell("cd g/many; seq -f 'a-long-name-%g' 2000 | xargs touch"),
    glob("g/many/*"),
  );
  expect(listed).toEqual([
    "g/.gitignore\ng/src/a.ts\ng/src/b c.js\ng/src/deep/d.ts\n",
    "g/src/a.ts\ng/src/b c.js\n",
    "g/src/deep/d.ts\n",
    "g/src/a.ts\n",
    expect.stringMatching(/^No files match/),
    expect.stringMatching(/unclosed character class.*Check the path and the pattern/s),
    expect.stringContaining("Check the path"),
    "(no output)",
    expect.stringMatching(/^.{10000,10200}Narrow the pattern to see the rest\.\]$/s),
  ]);
});

test("a glob narrows a search, and never widens it to what git ignores", async () => {
  const search = (glob: string, path?: string, pattern = "needle") => tool("search", { pattern, glob, path });
  const [, ...found] = await outputs(
    shell(
      "git init -q; mkdir -p s/vendor s/many; cd s; printf 'vendor\\n*.min.js\\n' > .gitignore; touch many/{1..600}.js; echo needle | tee 'a b.js' a.min.js vendor/v.js many/z.txt",
    ),
    search("s/**"),
    search("*.js", "s"),
    search("!*.js", "s"),
    search("*.js", "s/vendor"),
    search("*.min.js"),
    search("*.js", "s", "haystack"),
    search("*.js", "s", "("),
    search("[", "s"),
    search("*.js", "absent"),
  );
  expect(found).toEqual([
    "s/a b.js:1:needle\ns/many/z.txt:1:needle\n",
    "s/a b.js:1:needle\n",
    "s/many/z.txt:1:needle\n",
    "s/vendor/v.js:1:needle\n",
    "No matches.",
    "No matches.",
    expect.stringMatching(/unclosed group.*Check the path/s),
    expect.stringMatching(/unclosed character class.*Check the path/s),
    expect.stringMatching(/No such file.*Check the path/s),
  ]);
});

test.for(Object.entries(IMAGES))("read shows a %s image, but not one that is cut short", async ([type, data]) => {
  const make = `base64 -d <<< ${data} > whole; head -c -3 whole > cut`;
  const { results } = await turn([shell(make), ...["whole", "cut"].map((path) => tool("read", { path }))]);
  expect(results.slice(1)).toMatchObject([
    { output: `whole: 3x2 ${type.toUpperCase()}`, isError: false, image: { mediaType: `image/${type}`, data } },
    { output: expect.stringContaining("damaged"), isError: true },
  ]);
});

test("read shows an image, unless a provider would refuse it", async () => {
  const data = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  const wide = Buffer.from(data, "base64");
  wide.writeUInt32BE(9000, 16);
  const make = `base64 -d <<< ${data} > dot; base64 -d <<< ${wide.toString("base64")} > wide; head -c 40 dot > cut`;
  const { results } = await turn([
    shell(make),
    ...["dot", "wide", "cut", "/bin/sh"].map((path) => tool("read", { path })),
  ]);
  expect(results.slice(1)).toMatchObject([
    { output: "dot: 1x1 PNG", isError: false, image: { mediaType: "image/png", data } },
    { output: expect.stringContaining("too large to show: 9000x1"), isError: true },
    { output: expect.stringContaining("damaged"), isError: true },
    { output: expect.stringContaining("is binary"), isError: true },
  ]);
});

test("a background command outlives its turn, is read piece by piece, and stops with its children", async () => {
  const start = async (command: string) => {
    const [output] = await outputs(tool("shell", { command, background: true }));
    return Number(/\[Running, with id (\d+)\]$/.exec(output)?.[1]);
  };
  const [server, job] = await Promise.all([
    start("sleep 601 & sleep 602 &"),
    start("until [ -e go ]; do sleep 0.02; done; yes | head -c 100000000; exit 3"),
  ]);
  expect(
    await outputs(
      tool("process", { id: job }),
      shell("touch go"),
      tool("process", { id: job, wait_seconds: 50 }),
      tool("process", { id: job }),
      tool("process", { id: 1 }),
      tool("process", { id: server, stop: true }),
      shell("pgrep -c -r S sleep"),
    ),
  ).toEqual([
    `[Running, with id ${job}]`,
    "(no output)",
    expect.stringMatching(/^[y\n]+\[… 99970000 of 100000000 bytes dropped …\][y\n]+\[Exit code 3\]$/),
    "[Exit code 3]",
    `There is no background command 1. These are running:\n${server}: sleep 601 & sleep 602 &`,
    "[Stopped]",
    "0\n[Exit code 1]",
  ]);
});

test("an argument that the tool does not know is refused, since ignoring it could lose data", async () => {
  expect(
    await outputs(tool("write", { path: "log", content: "x", append: true }), tool("read", { path: "log" })),
  ).toEqual([
    expect.stringMatching(/^Mend the arguments.*"append"/s),
    "There is no file log. Find the right path with glob.",
  ]);
});
