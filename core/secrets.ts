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
/** What every sealed value starts with. With it in front, the whole is still base64. */
export const SEALED_MARK = "Sealed01";

export type Keys = [newest: string, ...older: string[]];

/** Seals with the first of its keys, and opens what any of them sealed. */
export class Vault {
  constructor(private readonly keys: Keys) {}

  seal(text: string): string {
    const nonce = randomBytes(12);
    const cipher = createCipheriv(CIPHER, bytesOf(this.keys[0]), nonce);
    const sealed = Buffer.concat([cipher.update(text), cipher.final()]);
    return SEALED_MARK + Buffer.concat([nonce, cipher.getAuthTag(), sealed]).toString("base64");
  }

  unseal(sealed: string): string {
    const text = this.tryUnseal(sealed);
    if (text !== undefined) return text;
    throw new Failure(
      "wrong_encryption_key",
      "A secret was saved under another encryption key. If the key was just rotated, restart this Drydock with it.",
    );
  }

  tryUnseal(sealed: string): string | undefined {
    const bytes = Buffer.from(sealed.slice(SEALED_MARK.length), "base64");
    for (const key of this.keys) {
      try {
        const decipher = createDecipheriv(CIPHER, bytesOf(key), bytes.subarray(0, 12), { authTagLength: 16 });
        decipher.setAuthTag(bytes.subarray(12, 28));
        return Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]).toString();
      } catch {
        // Another key sealed it.
      }
    }
    return undefined;
  }
}

function bytesOf(key: string): Buffer {
  return Buffer.from(sha256(key), "hex");
}
