import Docker from "dockerode";
import { expect, onTestFinished, test } from "vitest";
import { EngineWatch } from "../../worker/fleet/engine-watch.ts";
import { serve } from "../support/loopback.ts";

test("a call whose answer the engine's end cuts off fails, and the outage is remembered", async () => {
  const begun: string[] = [];
  const engine = await serve(async ({ url = "" }, response) => {
    if (url === "/_ping") return void response.end("OK");
    response.writeHead(200).flushHeaders();
    begun.push(url);
  });
  const docker = new Docker({ host: "127.0.0.1", port: engine.port, protocol: "http" });
  const watch = new EngineWatch(docker);
  onTestFinished(() => watch.stop());
  const before = Date.now();

  const waiting = expect(docker.getContainer("one").wait()).rejects.toThrow();
  await expect.poll(() => begun).toHaveLength(2);
  expect(await watch.wasDownSince(before)).toBe(false);
  await engine.close();
  await waiting;
  expect(await watch.wasDownSince(before)).toBe(true);
});
