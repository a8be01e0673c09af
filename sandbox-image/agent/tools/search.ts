import * as z from "zod/mini";
import { repositoryPath, WORKSPACE } from "../../../protocol/tool-calls.ts";
import { runForOutput } from "./shell.ts";
import { Argument, defineTool, withEnding } from "./tool.ts";

const SECONDS = 60;
const LIST_EDGE_BYTES = 5000;
const RIPGREP = "rg --line-number --with-filename --hidden --max-columns=300 --max-columns-preview --glob=!.git";

/** To ripgrep, a glob outranks .gitignore. So what the glob finds is kept only if it is also listed without one. */
const MATCHING = `matching() {
  found=$(rg --files --hidden --no-messages --glob="$1" --glob=!.git -- "\${@:2}")
  grep -Fxf <(rg --files --hidden --no-messages --glob=!.git -- "\${@:2}") <<< "$found" | sort
}`;

const GLOB_SCRIPT = `${MATCHING}
  cd -- "$0" && files=$(matching "$1") && [ -n "$files" ] || exit 2
  while IFS= read -r path; do printf '%s%s\\n' "$2" "$path"; done <<< "$files"`;

/** Takes a glob, a pattern and perhaps a path. If no file matches, ripgrep says whether either was wrong. */
const SEARCH_SCRIPT = `${MATCHING}
  files=$(matching "$0" "\${@:2}" 2> /dev/null)
  [ -n "$files" ] || exec rg --files --glob="$0" -- "\${@:2}" > /dev/null
  while mapfile -t -n 500 some && [ -n "$some" ]; do
    ${RIPGREP} --regexp="$1" -- "\${some[@]}" || [ $? = 1 ] || exit 2
  done <<< "$files"`;

export const search = defineTool({
  description: "Finds lines by regular expression (ripgrep), in files that git does not ignore. glob limits the files.",
  input: z.strictObject({ pattern: Argument, path: z.optional(Argument), glob: z.optional(Argument) }),
  effect: "none",

  async run({ pattern, path, glob = "" }, signal) {
    const where = path ? [path] : [];
    const argv = /[^*/]/.test(glob)
      ? ["bash", "-c", SEARCH_SCRIPT, relative(glob), pattern, ...where]
      : [...RIPGREP.split(" "), `--regexp=${pattern}`, "--", ...where];
    const { output, exitCode, timedOut } = await runForOutput(argv, SECONDS, signal);
    if (timedOut) throw new Error(`The search took over ${SECONDS} s. Narrow it with path or glob.`);
    if (exitCode <= 1) return output || "No matches.";
    return { output: withEnding(output, "Check the path, and escape what is meant literally."), isError: true };
  },
});

export const glob = defineTool({
  description: "Lists the files that match a pattern such as src/**/*.{ts,js}, except those that git ignores.",
  input: z.strictObject({ pattern: Argument, path: z.optional(Argument) }),
  effect: "none",

  async run({ pattern, path = "." }, signal) {
    // An absolute pattern brings its own folder: all that comes before its first wildcard.
    const [, root, rest = relative(pattern)] = /^(\/[^*?[{]*)(\/.*)$/.exec(pattern) ?? [];
    const folder = repositoryPath(root ?? path);
    const argv = ["bash", "-c", GLOB_SCRIPT, folder, rest, folder === "." ? "" : folder.replace(/\/?$/, "/")];
    const { output, exitCode, timedOut } = await runForOutput(argv, SECONDS, signal, LIST_EDGE_BYTES);
    if (timedOut) throw new Error(`The listing took over ${SECONDS} s. Narrow it with path.`);
    if (exitCode === 2 && output) throw new Error(withEnding(output, "Check the path and the pattern."));
    if (output.includes("bytes dropped …]")) return withEnding(output, "Narrow the pattern to see the rest.");
    return output || "No files match. Ignored ones can be listed with the shell.";
  },
});

/** A glob that starts with a slash is anchored to the folder that is searched. */
function relative(pattern: string): string {
  return pattern.replace(new RegExp(`^(\\.|${WORKSPACE})/`), "/");
}
