import { once } from "node:events";
import { stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execaNode } from "execa";
import { build } from "rolldown";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../core/package.ts";
import { lockDataFolder } from "../../infra/data-folder.ts";
import { privateFolder } from "./folder.ts";

test("creates a private folder that can be locked again once it is released", async () => {
  const dataDir = join(privateFolder(), "new", "data");
  const lock = await lockDataFolder(dataDir);
  expect((await stat(dataDir)).mode & 0o777).toBe(0o700);
  await lock.release();
  await (await lockDataFolder(dataDir)).release();
});

test("admits one holder, and is free right after that is killed, though its child lives on", async () => {
  const dataDir = privateFolder();
  await build({
    input: packagePath("infra/data-folder.ts"),
    platform: "node",
    output: { file: `${dataDir}/lock.mjs` },
  });
  await writeFile(
    join(dataDir, "holder.mjs"),
    `import { spawn } from "node:child_process";
     import { lockDataFolder } from "./lock.mjs";
     await lockDataFolder(".");
     process.send(spawn("sleep", ["600"], { stdio: "ignore" }).pid);`,
  );
  const holder = execaNode("holder.mjs", { cwd: dataDir, reject: false });
  const [child] = await once(holder, "message");
  onTestFinished(() => void process.kill(child));
  await expect(lockDataFolder(dataDir)).rejects.toThrow(`Another Drydock (process ${holder.pid}) is using ${dataDir}`);

  holder.kill("SIGKILL");
  await (await lockDataFolder(dataDir)).release();
});

test("names the setting when the folder cannot be made", async () => {
  const file = join(privateFolder(), "file");
  await writeFile(file, "");
  await expect(lockDataFolder(file)).rejects.toThrow("DRYDOCK_DATA_DIR");
});
