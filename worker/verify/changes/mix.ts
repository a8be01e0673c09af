import { Readable } from "node:stream";
import type { Change } from "../../../protocol/tree-changes.ts";
import { editTree } from "../../collect/edit-tree.ts";
import type { Mirror } from "../../git/mirror.ts";
import type { ChangedFile } from "./changed-files.ts";
import { testShareOf } from "./survey.ts";
import { rustTests, withRustTests } from "./test-code.ts";

export interface Mix {
  /** The commit that gives the code. */
  code: string;
  /** The other side of the change, which gives the tests and the runners' settings. */
  tests: "before" | "after";
  files: ChangedFile[];
}

/** Commits one side's tests on top of the other side's code. */
export async function mixCommit(mirror: Mirror, { code, tests, files }: Mix): Promise<string> {
  const changes: Change[] = [];
  for (const file of files) {
    const share = testShareOf(file);
    const own = tests === "after" ? file.before : file.after;
    if (share === "all") changes.push({ path: file.rawPath, after: file[tests] });
    if (share === "rust-modules" && own?.text !== undefined) {
      const input = Readable.from(Buffer.from(withRustTests(own.text, rustTests(file[tests]?.text ?? "")), "latin1"));
      const id = await mirror.git(["hash-object", "-w", "--stdin"], { input });
      changes.push({ path: file.rawPath, after: { ...own, id } });
    }
  }
  return mirror.commitTree(await editTree(mirror, code, changes), [code], "Run the other side's tests");
}
