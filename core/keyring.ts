// Secrets are sealed with data keys. Those lie in one row, the keyring, which is sealed with the install's key.
// So a rotation rewrites one row and covers every secret, in whichever table it is.
import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Config } from "./config.ts";
import type { Database } from "./database/client.ts";
import { Failure } from "./failure.ts";
import { type Keys, keptRandom, Vault } from "./secrets.ts";
import { EncryptionKeys } from "./settings/storage.ts";

export const KEYRING = "keyring";
export const KEY_FILE = "encryption-key";

export type KeySource = Pick<Config, "dataDir" | "encryptionKey">;

/** The install's vault. Makes the keyring at the first start, and rotates it if only an older key opens it. */
export async function openVault(config: KeySource, db: Database): Promise<Vault> {
  // Again if another process wrote the row meanwhile.
  for (;;) {
    const sealed = await readKeyring(db);
    if (!sealed) {
      if (!config.encryptionKey) await keptRandom(config.dataDir, KEY_FILE);
      const value = sealKeyring(await installKeys(config), []);
      await db.setting.createMany({ data: { key: KEYRING, value }, skipDuplicates: true });
      continue;
    }
    const keys = await installKeys(config);
    const dataKeys = await openKeyring(config, sealed);
    if (new Vault([keys[0]]).tryUnseal(sealed)) return new Vault(dataKeys);
    await db.setting.updateMany({
      where: { key: KEYRING, value: sealed },
      data: { value: sealKeyring(keys, dataKeys) },
    });
  }
}

/** As `openVault`, but writes nothing. Undefined before the first start. */
export async function findVault(config: KeySource, db: Database): Promise<Vault | undefined> {
  const sealed = await readKeyring(db);
  return sealed ? new Vault(await openKeyring(config, sealed)) : undefined;
}

export async function openKeyring(config: KeySource, sealed: string): Promise<Keys> {
  const json = new Vault(await installKeys(config)).tryUnseal(sealed);
  if (json) return JSON.parse(json);
  throw wrongKey(`The encryption key in ${keyOrigin(config)} is not the one that this data was encrypted with.`);
}

async function readKeyring(db: Database): Promise<string | undefined> {
  return (await db.setting.findUnique({ where: { key: KEYRING } }))?.value;
}

/** With a new data key in front, so that an old key and an old backup open nothing that is saved from now on. */
function sealKeyring(keys: Keys, dataKeys: string[]): string {
  return new Vault(keys).seal(JSON.stringify([randomBytes(32).toString("hex"), ...dataKeys]));
}

async function installKeys(config: KeySource): Promise<Keys> {
  if (config.encryptionKey) return config.encryptionKey;
  const file = keyOrigin(config);
  if (!existsSync(file)) throw wrongKey("This data was encrypted with a key that this machine does not have.");
  const { data } = EncryptionKeys.safeParse(await readFile(file, "utf8"));
  if (data) return data;
  throw wrongKey(`${file} holds no key of 32 characters or more.`);
}

export function keyOrigin({ dataDir, encryptionKey }: KeySource): string {
  return encryptionKey ? "DRYDOCK_ENCRYPTION_KEY" : join(dataDir, KEY_FILE);
}

function wrongKey(problem: string): Failure {
  return new Failure(
    "wrong_encryption_key",
    `${problem} Set DRYDOCK_ENCRYPTION_KEY to the install's key. If nobody chose one, it is in the file ${KEY_FILE} ` +
      "in the first machine's data folder. To change the key, set it to NEW,OLD.",
  );
}
