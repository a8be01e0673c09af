import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { buffer, text } from "node:stream/consumers";
import { afterAll, expect, inject, test } from "vitest";
import { readConfig } from "../../core/config.ts";
import { Containers } from "../../worker/sandbox/containers.ts";
import { dockerObjects } from "../support/services.ts";

const { docker } = dockerObjects(inject("dockerHost"), "");
const containers = new Containers(docker, await docker.info(), "program-test", readConfig({}), console as never);
const start = () => containers.start(inject("sandboxImage"), new AbortController().signal);
const { channel } = await start();
afterAll(() => containers.removeAll());

const bash = (script: string, signal?: AbortSignal) => channel.spawn({ argv: ["bash", "-c", script] }, signal);

test("a program runs as the user, and its ending is told", async () => {
  const argv = ["bash", "-c", 'echo "$(id -un) $PWD $CI $NAME"; seq 5000 >&2; sleep 600 & exit 3'];
  const program = channel.spawn({ argv, env: { NAME: "é🚢" } });
  expect(await text(program)).toBe("agent /workspace true é🚢\n");
  expect(program.ending).toEqual({ exitCode: 3, stderr: expect.stringMatching(/^[\d\n]{3995}5000\n$/) });

  const missing = channel.spawn({ argv: ["no-such-program"] });
  expect(await text(missing.end("unread"))).toBe("");
  expect(missing.ending).toEqual({ exitCode: 127, stderr: expect.stringContaining("could not be started") });
});

test("bytes pass unchanged both ways, empty writes included", async () => {
  const pieces = [randomBytes(5 << 20), Buffer.alloc(0), randomBytes(7), Buffer.alloc(0)];
  const cat = channel.spawn({ argv: ["cat"] });
  for (const piece of pieces) cat.write(piece);
  expect((await buffer(cat.end())).equals(Buffer.concat(pieces))).toBe(true);
});

test("a program that is not read waits, and dies with its children when its stream is closed", async () => {
  const flood = bash("sleep 601 & exec yes");
  await once(flood, "readable");
  const written = () => text(bash("grep wchar /proc/$(pgrep -x yes)/io"));
  await expect.poll(async () => new Set([await written(), await written()]).size).toBe(1);
  expect(Number(/\d+/.exec(await written()))).toBeLessThan(8 << 20);

  flood.destroy();
  await expect.poll(() => text(bash("pgrep -c 'yes|sleep'"))).toBe("0\n");
});

test("a signal, or the loss of the sandbox, fails the stream", async () => {
  const stop = new AbortController();
  const stopped = text(bash("sleep 602", stop.signal));
  stop.abort();
  await expect(stopped).rejects.toThrow("aborted");

  const other = await start();
  const orphan = other.channel.spawn({ argv: ["bash", "-c", "echo ready; sleep 603"] });
  await once(orphan, "readable");
  await Promise.all([expect(text(orphan)).rejects.toMatchObject({ code: "sandbox_lost" }), other.remove()]);
});
