import * as z from "zod/mini";
import { runForOutput } from "./shell.ts";
import { defineTool } from "./tool.ts";

const SECONDS = 60;
const RIPGREP = ["rg", "--line-number", "--with-filename", "--hidden", "--max-columns=300", "--max-columns-preview"];

export const search = defineTool({
  description:
    "Finds lines by regular expression (ripgrep), in files that git does not ignore. glob limits the file names.",
  input: z.object({ pattern: z.string(), path: z.nullish(z.string()), glob: z.nullish(z.string()) }),

  async run({ pattern, path, glob }, signal) {
    const globs = [...(glob ? [`--glob=${glob}`] : []), "--glob=!.git"];
    const argv = [...RIPGREP, ...globs, `--regexp=${pattern}`, "--", ...(path ? [path] : [])];
    const { output, exitCode, timedOut } = await runForOutput(argv, SECONDS, signal);
    if (timedOut) throw new Error(`The search took over ${SECONDS} s. Narrow it with path or glob.`);
    return exitCode === 1 ? "No matches." : { output, isError: exitCode !== 0 };
  },
});
