// Brings a task's result into the user's clone, from Drydock's store. So it need not have been pushed.
import { createHash } from "node:crypto";
import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { Failure } from "../../core/failure.ts";
import type { Task } from "../../protocol/task.ts";
import { Clone } from "./clone.ts";
import { Server } from "./server.ts";
import { shortId } from "./words.ts";

export interface Fetched {
  clone: Clone;
  task: Task;
  base: string;
  commit: string;
}

export async function fetchResult(id: string, attempt: number | undefined): Promise<Fetched> {
  const server = new Server();
  const task = await server.task(id);
  const clone = await Clone.around(".", `Run this in a clone of ${task.repo}.`);
  const commit = attempt ? await commitOfAttempt(server, task, attempt) : task.result?.commit;
  if (!commit || !task.result) {
    const subject = `${attempt ? `Attempt ${attempt} of task` : "Task"} ${shortId(task)}`;
    throw new Failure("no_changes", `${subject} has changed nothing${task.endedAt ? "" : " yet"}.`);
  }

  const base = task.result.baseCommit;
  await fetchBase(clone, task, base);
  await unbundle(clone, await server.download(task.id, "bundle", attempt));
  if (!(await clone.commitOf(commit))) throw new Failure("conflict", "The task has just made a new result. Try again.");
  await storeLfsFiles(clone, await buffer(await server.download(task.id, "lfs", attempt)));
  return { clone, task, base, commit };
}

/** By way of a file, since git 2.39 cannot read a bundle from stdin. */
async function unbundle(clone: Clone, bundle: AsyncIterable<Buffer>): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "drydock-result-"));
  try {
    await writeFile(join(folder, "bundle"), bundle);
    await clone.git(["bundle", "unbundle", join(folder, "bundle")]);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function commitOfAttempt(server: Server, { id }: Task, attempt: number): Promise<string | null | undefined> {
  const { items } = await server.call("listAttempts", { params: { id } });
  const found = items.find(({ number }) => number === attempt);
  if (!found) throw new Failure("not_found", `The task has no attempt ${attempt}.`);
  return found.result?.commit;
}

async function fetchBase(clone: Clone, { repo }: Task, base: string): Promise<void> {
  if (await clone.commitOf(base)) return;
  for (const remote of await clone.remotes()) {
    await clone.ask("fetch", "--quiet", "--no-write-fetch-head", "--end-of-options", remote, base);
    if (await clone.commitOf(base)) return;
  }
  throw new Failure(
    "no_base",
    `This clone lacks the task's base, ${base.slice(0, 8)}, and no remote gave it. Is it a clone of ${repo}?`,
  );
}

/** Where Git LFS looks before it asks a server, which has not got them if the result was never pushed. */
async function storeLfsFiles(clone: Clone, download: Buffer): Promise<void> {
  let offset = download.indexOf("\n") + 1;
  const sizes: number[] = JSON.parse(download.toString("utf8", 0, offset));
  if (!sizes.length) return;
  const gitFolder = resolve(clone.root, await clone.git(["rev-parse", "--git-common-dir"]));
  const store = resolve(gitFolder, (await clone.ask("config", "lfs.storage")) ?? "lfs", "objects");
  for (const size of sizes) {
    const content = download.subarray(offset, offset + size);
    offset += size;
    const oid = createHash("sha256").update(content).digest("hex");
    const folder = join(store, oid.slice(0, 2), oid.slice(2, 4));
    await mkdir(folder, { recursive: true });
    await writeFile(join(folder, `${oid}.new`), content);
    await rename(join(folder, `${oid}.new`), join(folder, oid));
  }
}
