import { createCipheriv, createDecipheriv, createHash, randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Failure } from "./failure.ts";

/** A random value that is made on first use and then kept in the data folder. */
export async function keptRandom(dataDir: string, name: string, bytes = 32): Promise<string> {
  const path = join(dataDir, name);
  if (!existsSync(path)) {
    await writeFile(`${path}.new`, randomBytes(bytes).toString("hex"), { mode: 0o600, flush: true });
    await rename(`${path}.new`, path);
  }
  return (await readFile(path, "utf8")).trim();
}

export function sha256(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

const CIPHER = "aes-256-gcm";

/** Encrypts what is stored in the database, with a key that is not. */
export class Vault {
  private constructor(private readonly key: Buffer) {}

  static async open(dataDir: string): Promise<Vault> {
    return new Vault(Buffer.from(await keptRandom(dataDir, "encryption-key"), "hex"));
  }

  seal(text: string): string {
    const nonce = randomBytes(12);
    const cipher = createCipheriv(CIPHER, this.key, nonce);
    const sealed = Buffer.concat([cipher.update(text), cipher.final()]);
    return Buffer.concat([nonce, cipher.getAuthTag(), sealed]).toString("base64");
  }

  unseal(sealed: string): string {
    const bytes = Buffer.from(sealed, "base64");
    try {
      const decipher = createDecipheriv(CIPHER, this.key, bytes.subarray(0, 12)).setAuthTag(bytes.subarray(12, 28));
      return Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]).toString();
    } catch {
      throw new Failure(
        "wrong_encryption_key",
        "A saved key was encrypted for another data folder. Put that folder's encryption-key file back.",
      );
    }
  }
}
