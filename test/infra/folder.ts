import { onTestFinished } from "vitest";
import { removeFolder, temporaryFolder } from "../support/folders.ts";

/** A folder with mode 0700. It goes at the end of the test, after whatever the test starts in it later. */
export function privateFolder(): string {
  const folder = temporaryFolder("infra");
  onTestFinished(() => removeFolder(folder));
  return folder;
}
