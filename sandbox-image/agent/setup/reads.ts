// Learns which of the repository's files set-up depends on. Access times would not do: `cp` leaves them alone.
import { spawn } from "node:child_process";
import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Inputs } from "../../../protocol/channel.ts";
import { AGENT_PATH, KIT, MAX_INPUTS_LENGTH } from "../../../protocol/channel-rules.ts";
import { WORKSPACE } from "../process/user.ts";

/** Set-up does not open this file, so its event marks the end of the others. */
const END_MARK = AGENT_PATH;

/** Paths are bytes, held as Latin-1. */
const place = (path: string): Buffer => Buffer.from(`${WORKSPACE}/${path}`, "latin1");

/** Starts to watch. The function that it returns gives the inputs, or null if any file may be one. */
export async function watchReads(): Promise<() => Promise<Inputs | null>> {
  const { files, folders } = survey();
  const options = ["--monitor", "--event=open", "--event=access", "--format=%e %w%f", "--fromfile=-"];
  const watcher = spawn(`${KIT}/bin/inotifywait`, options);
  const watched = [END_MARK, ...Array.from(folders, (folder) => `${WORKSPACE}/${folder}`)];
  watcher.stdin.on("error", () => {}).end(`${watched.join("\n")}\n`, "latin1");
  // It ends early where the kernel has no more watches to give.
  for await (const line of createInterface(watcher.stderr)) if (line.includes("established")) break;

  const read = new Set<string>();
  const sawAll = (async (): Promise<boolean> => {
    for await (const line of createInterface(watcher.stdout.setEncoding("latin1"))) {
      if (line.includes("Q_OVERFLOW")) return false;
      if (line === `OPEN ${END_MARK}`) return true;
      const [, event, path = ""] = /^(OPEN|ACCESS,ISDIR) \/\w+\/(.*)$/.exec(line) ?? [];
      if (event === "OPEN" ? files.has(path) : event && folders.has(path)) read.add(path || "/");
    }
    return false;
  })();

  return async () => {
    readFileSync(END_MARK);
    const complete = (await sawAll) && ![...files.keys()].some((path) => /[\r\n]/.test(path));
    watcher.kill();
    const rewritten = [...files].filter(([path, was]) => versionOf(path) !== was).map(([path]) => path);
    for (const path of rewritten) read.delete(path);
    const inputs = { read: [...read], rewritten };
    return complete && JSON.stringify(inputs).length <= MAX_INPUTS_LENGTH ? inputs : null;
  };
}

/** The clone as it is now. Folders end in a slash, but for the root, which is empty. */
function survey(): { files: Map<string, string>; folders: Set<string> } {
  const [files, folders] = [new Map<string, string>(), new Set([""])];
  for (const folder of folders) {
    for (const path of readdirSync(place(folder), "latin1").map((name) => folder + name)) {
      if (!lstatSync(place(path)).isDirectory()) files.set(path, versionOf(path));
      else if (path !== ".git") folders.add(`${path}/`);
    }
  }
  return { files, folders };
}

function versionOf(path: string): string {
  try {
    const { ino, mtimeMs } = lstatSync(place(path));
    return `${ino} ${mtimeMs}`;
  } catch {
    return "gone";
  }
}
