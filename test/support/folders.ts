import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const folders = new Set<string>();

/** A new empty folder, which goes when this process exits. Its path is real: on macOS, /tmp is a link. */
export function temporaryFolder(purpose: string): string {
  const path = realpathSync(mkdtempSync(join(tmpdir(), `drydock-${purpose}-`)));
  folders.add(path);
  return path;
}

export function removeFolder(path: string): void {
  rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  folders.delete(path);
}

process.once("exit", () => folders.forEach(removeFolder));
// vitest ends its workers with SIGTERM, which would skip the handler above.
process.once("SIGTERM", () => {
  folders.forEach(removeFolder);
  process.kill(process.pid, "SIGTERM");
});
