import { execFileSync } from "node:child_process";
import { execa } from "execa";
import { quote } from "shell-quote";
import { temporaryFolder } from "../support/folders.ts";
import { GIT_ENV } from "../support/git.ts";
import { CLI } from "../support/launch.ts";
import type { Environment } from "../support/process.ts";

export interface CommandOptions {
  cwd?: string;
  env?: Environment;
  input?: string | Buffer;
  /** Runs it on a pseudo-terminal, where stdout holds stderr too. */
  terminal?: boolean;
}

/** Runs the built `drydock` as someone whose home is empty, and who has only the given variables. */
export function commandLine(common: Environment) {
  const home = temporaryFolder("home");
  return (args: string[], { cwd = home, env, input = "", terminal }: CommandOptions = {}) => {
    const line = [process.execPath, CLI, ...args];
    const inScript = process.platform === "linux" ? ["-qec", quote(line), "/dev/null"] : ["-q", "/dev/null", ...line];
    const [program, ...rest] = terminal ? ["script", ...inScript] : line;
    return execa(program, rest, {
      cwd,
      input,
      env: { ...GIT_ENV, HOME: home, TERM: "xterm", ...common, ...env },
      extendEnv: false,
      reject: false,
    });
  };
}

export function cloneOf({ path: origin }: { path: string }) {
  const path = temporaryFolder("clone");
  const git = (...args: string[]) =>
    execFileSync("git", args, { cwd: path, env: GIT_ENV, stdio: "pipe" }).toString().trimEnd();
  git("clone", "--quiet", origin, ".");
  return { path, git };
}
