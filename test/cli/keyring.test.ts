import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeEach, expect, inject, test } from "vitest";
import { readConfig } from "../../core/config.ts";
import { connectDatabase } from "../../core/database/client.ts";
import { migrate } from "../../core/database/migrations.ts";
import { findVault, openVault } from "../../core/keyring.ts";
import { temporaryFolder } from "../support/folders.ts";
import { createDatabase } from "../support/services.ts";

const { url, drop } = await createDatabase(inject("databaseUrl"));
await migrate(url);
const db = connectDatabase(url);
beforeEach(() => db.setting.deleteMany());
afterAll(() => db.$disconnect().then(drop));

const [OLD, NEW] = ["o".repeat(32), "n".repeat(32)];
const machine = (key?: string) =>
  readConfig({ DRYDOCK_DATA_DIR: temporaryFolder("data"), DRYDOCK_ENCRYPTION_KEY: key });

test("machines that start together share the key, also when they all rotate it at once", async () => {
  for (const key of [OLD, `${NEW}, ${OLD}`]) {
    const vaults = await Promise.all([1, 2, 3].map(() => openVault(machine(key), db)));
    expect(vaults.map((vault, at) => vaults.at(at - 1).unseal(vault.seal("secret")))).toEqual(Array(3).fill("secret"));
  }
});

test("after a rotation the new key opens all, and the old one nothing that is new", async () => {
  const stillRunning = await openVault(machine(OLD), db);
  const before = stillRunning.seal("before");
  const after = (await openVault(machine(`${NEW},${OLD}`), db)).seal("after");

  const vault = await openVault(machine(NEW), db);
  const sealed = [before, stillRunning.seal("meanwhile"), after];
  expect(sealed.map((value) => vault.unseal(value))).toEqual(["before", "meanwhile", "after"]);
  expect(() => stillRunning.unseal(after)).toThrow("restart this Drydock");
  await expect(openVault(machine(OLD), db)).rejects.toThrow("DRYDOCK_ENCRYPTION_KEY is not the one");
});

test("with no setting, the first machine makes the key, and a second is told where to find it", async () => {
  const [first, second] = [machine(), machine()];
  expect(await findVault(first, db)).toBeUndefined();
  const sealed = (await openVault(first, db)).seal("secret");
  await expect(openVault(second, db)).rejects.toThrow("in the first machine's data folder");
  expect(existsSync(join(second.dataDir, "encryption-key"))).toBe(false);

  const key = readFileSync(join(first.dataDir, "encryption-key"), "utf8");
  writeFileSync(join(second.dataDir, "encryption-key"), `\uFEFF${key}\r\n`);
  for (const config of [second, machine(key)]) expect((await openVault(config, db)).unseal(sealed)).toBe("secret");
});

test("a short key is refused", () => {
  for (const key of ["short", `${NEW},short`, ","]) expect(() => machine(key)).toThrow("DRYDOCK_ENCRYPTION_KEY: ");
});
