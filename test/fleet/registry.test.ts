// It moves a gigabyte, so it runs on request: apt-get install docker-registry; DRYDOCK_TEST_REGISTRY=1 npm test -- registry
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { connectDatabase } from "../../core/database/client.ts";
import { testServices } from "../support/drydock.ts";
import { createFleet } from "../support/fleet.ts";
import { temporaryFolder } from "../support/folders.ts";
import { createRepo } from "../support/git.ts";
import { freePort } from "../support/loopback.ts";
import { shell, startModel } from "../support/model.ts";
import { serverProcess } from "../support/process.ts";
import { startOwnEngine } from "./own-engine.ts";

const PASSWORD = { plain: "harbour", hashed: "$2b$04$18Nr.WPIaRDXzVLDbdFL8ei95icIH225Riz2.dtVdKehMSMHOsr7S" };

async function startRegistry() {
  const folder = temporaryFolder("registry");
  const address = `127.0.0.1:${await freePort()}`;
  const [users, settings] = [join(folder, "users"), join(folder, "settings.yml")];
  const auth = { htpasswd: { realm: "test", path: users } };
  writeFileSync(users, `drydock:${PASSWORD.hashed}\n`);
  writeFileSync(
    settings,
    JSON.stringify({ version: 0.1, auth, http: { addr: address }, storage: { filesystem: { rootdirectory: folder } } }),
  );
  const server = serverProcess("docker-registry", ["serve", settings], () =>
    fetch(`http://${address}`).then(Boolean, () => false),
  );
  await server.start({ PATH: process.env.PATH });
  return { address, close: () => server.end("SIGKILL") };
}

test.runIf(process.env.DRYDOCK_TEST_REGISTRY)(
  "a worker on another engine pulls a snapshot, and builds one when the registry is down",
  { timeout: 1_200_000 },
  async () => {
    const [registry, engine, model] = await Promise.all([startRegistry(), startOwnEngine("faults"), startModel()]);
    const env = {
      DRYDOCK_SNAPSHOT_REGISTRY: `${registry.address}/team/snapshots`,
      DRYDOCK_SNAPSHOT_REGISTRY_USER: "drydock",
      DRYDOCK_SNAPSHOT_REGISTRY_PASSWORD: PASSWORD.plain,
    };
    const fleet = await createFleet(testServices(), { model, env });
    const db = connectDatabase(fleet.databaseUrl);
    onTestFinished(async () => {
      await db.$disconnect().then(fleet.close);
      await Promise.all([registry.close(), engine.close(), model.close()]);
    }, 300_000);

    const [front, builder] = await Promise.all([fleet.add("orchestrator"), fleet.add("worker")]);
    const repo = createRepo({ ".drydock.yml": "setup: cat /proc/sys/kernel/random/uuid > ~/made\nrefresh: none" });
    model.script("look", [shell("cat ~/made")]);
    const look = async () => {
      const { id } = await front.until((await front.submit(repo, "look")).id, "completed", 600_000);
      const notices = (await front.events(id)).flatMap(({ type, text }) => (type === "notice" ? text : []));
      return { made: model.toolOutputs("look")[0], notices: notices.join("\n") };
    };

    const built = await look();
    await expect.poll(() => db.sharedSnapshot.count(), { timeout: 600_000 }).toBe(1);
    await builder.stop();

    const puller = await fleet.add("worker", {}, { dockerHost: engine.host });
    repo.commit({ "README.md": "A later commit." });
    expect(await look()).toEqual({ made: built.made, notices: expect.stringMatching(/^Pulling the snapshot.*$/) });
    expect(await look()).toEqual({ made: built.made, notices: expect.stringContaining("Reusing") });

    await registry.close();
    await puller.restart({ DRYDOCK_MIN_FREE_DISK_MB: String(2 ** 40) });
    expect(await engine.docker.listImages({ filters: { label: ["drydock.snapshot"] } })).toEqual([]);
    await puller.restart({ DRYDOCK_MIN_FREE_DISK_MB: undefined });
    const rebuilt = await look();
    expect(rebuilt.notices).toMatch(/could not be pulled.*Building a snapshot/s);
    expect(rebuilt.made).not.toBe(built.made);
  },
);
