// How the tools reach files: as the user, so that they can do nothing that a command could not.
import { runProgram, writeAsUser } from "../process/user.ts";

const MAX_FILE_BYTES = 16 << 20;

/** Refuses pipes and devices, which might never end. Prints one byte more first, if the file is there. */
const READ_SCRIPT = `
  if [ -d "$0" ]; then echo "$0 is a folder. List it with glob." >&2; exit 1
  elif [ -f "$0" ]; then printf + && exec head -c ${MAX_FILE_BYTES + 1} < "$0"
  elif [ -e "$0" ]; then echo "$0 is no file, but a pipe or a device. Use the shell." >&2; exit 1; fi`;

const MOVE_SCRIPT = `
  if [ -d "$0" ] && [ ! -L "$0" ]; then echo "$0 is a folder. Use the shell." >&2; exit 1
  elif [ -e "$1" ] || [ -L "$1" ]; then echo "$1 is there already. Delete it first, or choose another name." >&2; exit 1
  elif [ ! -e "$0" ] && [ ! -L "$0" ]; then echo "There is no file $0. Find the right path with glob." >&2; exit 1; fi
  mkdir -p -- "$(dirname -- "$1")" && mv -- "$0" "$1"`;

const MISSING_FOLDERS_SCRIPT = `
  path=$0; while path=$(dirname -- "$path") && [ ! -e "$path" ] && [ "$path" != . ]; do
    printf '%s\\0' "$path"
  done`;

export async function readIfThere(path: string): Promise<Buffer | undefined> {
  const output = await runProgram(["sh", "-c", READ_SCRIPT, path]);
  if (output.length - 1 > MAX_FILE_BYTES) throw new Error(`${path} is too large for this tool. Use the shell.`);
  return output.length ? output.subarray(1) : undefined;
}

export async function readFile(path: string): Promise<Buffer> {
  const content = await readIfThere(path);
  if (!content) throw new Error(`There is no file ${path}. Find the right path with glob.`);
  return content;
}

export function writeFile(path: string, content: Buffer | string): Promise<void> {
  return writeAsUser(path, content).catch(({ message }: Error) => {
    throw new Error(`${path} could not be written. Check its folders and permissions with the shell.\n${message}`);
  });
}

/** Never replaces another file. */
export async function moveFile(from: string, to: string): Promise<void> {
  await runProgram(["sh", "-c", MOVE_SCRIPT, from, to]);
}

/** The folders that writing a file would make, innermost first. */
export async function missingFolders(path: string): Promise<string[]> {
  return (await runProgram(["sh", "-c", MISSING_FOLDERS_SCRIPT, path])).toString().split("\0").slice(0, -1);
}

/** Leaves those that hold anything. */
export async function removeFolders(paths: string[]): Promise<void> {
  await runProgram(["sh", "-c", 'rmdir -- "$@" || true', "rmdir", ...paths]);
}

export async function removeFile(path: string): Promise<void> {
  await runProgram(["rm", "-f", "--", path]);
}
