import { createHash } from "node:crypto";
import { chown, lstat, mkdir, realpath } from "node:fs/promises";
import { Failure } from "../core/failure.ts";
import { isRoot } from "./processes.ts";

export interface Account {
  uid: number;
  gid: number;
}

/**
 * Where a server keeps its sockets, whose paths end at about 100 bytes and so cannot lie in the data folder.
 * The name follows from the data folder alone, which is how the next start finds a survivor.
 */
export async function runtimeFolder(dataDir: string, server: string): Promise<string> {
  const key = createHash("sha256").update(await realpath(dataDir));
  return `${isRoot ? "/run" : "/tmp"}/drydock-${server}-${key.digest("hex").slice(0, 12)}`;
}

/** Whoever can enter the folder can use its sockets, so one that somebody else made is refused. */
export async function makePrivateFolder(folder: string, owner?: Account): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const found = await lstat(folder);
  if (!found.isDirectory() || found.mode & 0o077 || ![process.getuid?.(), owner?.uid].includes(found.uid)) {
    throw new Failure("bad_runtime_folder", `${folder} is not private to this user. Remove it and start again.`);
  }
  if (owner) await chown(folder, owner.uid, owner.gid);
}
