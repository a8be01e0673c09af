import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { identityEnv } from "../../git/git.ts";
import type { Mirror } from "../../git/mirror.ts";
import type { ChangedFile, Version } from "./changed-files.ts";
import { testShareOf } from "./survey.ts";
import { rustTests, withRustTests } from "./test-code.ts";

export interface Mix {
  /** The commit that gives the code. */
  code: string;
  /** The other side of the change, which gives the tests and the runners' settings. */
  tests: "before" | "after";
  files: ChangedFile[];
}

const bytesOf = (text: string): Readable => Readable.from(Buffer.from(text, "latin1"));

/** Commits one side's tests on top of the other side's code. */
export async function mixCommit(mirror: Mirror, { code, tests, files }: Mix): Promise<string> {
  const entry = (version: Version | undefined, { rawPath }: ChangedFile): string =>
    `${version?.mode ?? 0} ${version?.id ?? "0".repeat(code.length)}\t${rawPath}\0`;
  let entries = "";
  for (const file of files) {
    const share = testShareOf(file);
    const own = tests === "after" ? file.before : file.after;
    if (share === "all") entries += entry(file[tests], file);
    if (share === "rust-modules" && own?.text !== undefined) {
      const input = bytesOf(withRustTests(own.text, rustTests(file[tests]?.text ?? "")));
      entries += entry({ ...own, id: await mirror.git(["hash-object", "-w", "--stdin"], { input }) }, file);
    }
  }

  const env = { ...identityEnv(), GIT_INDEX_FILE: join(mirror.path, `index-${randomUUID()}`) };
  try {
    await mirror.git(["read-tree", code], { env });
    await mirror.git(["update-index", "-z", "--index-info"], { env, input: bytesOf(entries) });
    return await mirror.commitTree(await mirror.git(["write-tree"], { env }), [code], "Run the other side's tests");
  } finally {
    await rm(env.GIT_INDEX_FILE, { force: true });
  }
}
