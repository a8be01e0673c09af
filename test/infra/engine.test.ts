import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import { afterEach, describe, expect, inject, onTestFinished, test, vi } from "vitest";
import { startEngine } from "../../infra/engine.ts";
import { connect, connectToFirst } from "../../infra/engine-client.ts";
import { PrivateEngine } from "../../infra/private-engine.ts";
import { findProgram, isRoot } from "../../infra/processes.ts";
import { runtimeFolder } from "../../infra/runtime-folder.ts";
import { serve } from "../support/loopback.ts";
import { privateFolder } from "./folder.ts";

afterEach(() => vi.unstubAllEnvs());

test("uses the engine in DOCKER_HOST, and leaves it running", async () => {
  vi.stubEnv("DOCKER_HOST", inject("dockerHost"));
  const engine = await startEngine(privateFolder());
  await engine.stop();
  expect(engine.host).toBe(inject("dockerHost"));
  expect(String(await engine.docker.ping())).toBe("OK");
});

test("starts no other engine when DOCKER_HOST does not answer", async () => {
  const dataDir = privateFolder();
  vi.stubEnv("DOCKER_HOST", `unix://${dataDir}/nothing.sock`);
  await expect(startEngine(dataDir)).rejects.toThrow(/nothing\.sock.*unset DOCKER_HOST/);
  expect(existsSync(join(dataDir, "engine"))).toBe(false);
});

test("passes over sockets where nothing answers", async () => {
  const silent = `unix://${privateFolder()}/nothing.sock`;
  expect(await connectToFirst([silent])).toBeUndefined();
  expect(await connectToFirst([silent, inject("dockerHost")])).toMatchObject({ host: inject("dockerHost") });
});

test("an engine that takes connections but does not answer is not passed over", async () => {
  const socket = join(privateFolder(), "docker.sock");
  const server = createServer((client) => client.destroy()).listen(socket);
  onTestFinished(() => void server.close());
  await expect(connectToFirst([`unix://${socket}`])).rejects.toThrow(/docker\.sock gave no answer.*still be starting/);
});

test.each([
  ["1.12", "1.41", "v1.41"],
  ["1.44", "1.52", "v1.47"],
  ["1.50", "1.60", "v1.50"],
])("to an engine with APIs %s to %s, speaks %s", async (MinAPIVersion, ApiVersion, spoken) => {
  const server = await serve(async ({ url }, response) => {
    response.end(JSON.stringify({ MinAPIVersion, ApiVersion, url }));
  });
  onTestFinished(server.close);
  const { docker } = await connect(`tcp://127.0.0.1:${server.port}`);
  expect(await docker.info()).toMatchObject({ url: `/${spoken}/info` });
});

// An engine without a bridge removes docker0, so none may start beside an engine that has one.
describe.runIf(isRoot && findProgram("dockerd") && !existsSync("/sys/class/net/docker0"))("a private engine", () => {
  test("is adopted as a survivor and then stopped, leaving nothing behind", async () => {
    const dataDir = privateFolder();
    const survivor = await PrivateEngine.of(dataDir);
    onTestFinished(() => survivor.stop());
    await survivor.start();

    vi.stubEnv("DOCKER_HOST", undefined);
    const engine = await startEngine(dataDir);
    expect(engine.host).toBe(survivor.host);
    expect((await engine.docker.listNetworks()).map(({ Name }) => Name)).not.toContain("bridge");

    await engine.stop();
    await expect(engine.docker.ping()).rejects.toThrow();
    expect(existsSync(await runtimeFolder(dataDir, "engine"))).toBe(false);
  });

  test("shows its own words when it cannot start", async () => {
    const dataDir = privateFolder();
    await writeFile(join(dataDir, "engine"), "");
    await expect((await PrivateEngine.of(dataDir)).start()).rejects.toThrow(
      /did not start.*engine\.log ends with:\n +\S.*DOCKER_HOST/s,
    );
  });
});
