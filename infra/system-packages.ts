import { createInterface } from "node:readline/promises";
import { execa } from "execa";
import { Failure } from "../core/failure.ts";
import { asRoot, type Command, findProgram, isLinux, isRoot, lastLines } from "./processes.ts";
import { say, step } from "./progress.ts";

const INSTALL_TIMEOUT_MS = 20 * 60_000;
const APT_GET: Command = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-o", "DPkg::Lock::Timeout=300"];

/** A program, and the packages that bring it. */
export interface Software {
  name: string;
  apt: string[];
  brew?: string[];
}

export const GIT: Software = { name: "git", apt: ["git"], brew: ["git"] };
export const GIT_LFS: Software = { name: "Git LFS", apt: ["git-lfs"], brew: ["git-lfs"] };

/** Installs the software unless the program is there already. */
export async function ensureProgram(program: string, software: Software): Promise<void> {
  if (!findProgram(program)) await install(software);
}

/** Installs with apt or Homebrew. It says what, and asks first when there is someone to ask. */
export async function install(software: Software): Promise<void> {
  const plan = planFor(software);
  const missing = `${software.name} is not installed.`;
  const remedy = `${howToInstall(software)}, then start again.`;
  if (!plan) throw new Failure("missing_software", `${missing} ${remedy}`);

  say(`${missing} Drydock needs these packages: ${plan.packages.join(", ")}`);
  if (!(await confirm("Install them now?"))) throw new Failure("missing_software", `${missing} ${remedy}`);

  // sudo asks for the password now, before progress can write over its prompt.
  if (plan.install[0] === "sudo" && process.stdin.isTTY) await execa("sudo", ["true"], { reject: false });

  await step(`Installing ${software.name}`, async (report) => {
    const run = ([program, ...args]: Command) => {
      const child = execa(program, args, { all: true, stdin: "ignore", reject: false, timeout: INSTALL_TIMEOUT_MS });
      child.all.on("data", (chunk) => report(String(chunk)));
      return child;
    };
    // One broken source fails the refresh, though the packages may well come from another.
    if (plan.refresh) await run(plan.refresh);
    const { failed, all, shortMessage } = await run(plan.install);
    if (!failed) return;
    const output = lastLines(all || shortMessage || "");
    throw new Failure("install_failed", `Could not install ${software.name}:\n${output}\n${remedy}`);
  });
}

/** The first half of a sentence that tells a person how to install it on this machine. */
export function howToInstall({ name, apt, brew }: Software): string {
  if (hasApt()) return `Run \`${isRoot ? "" : "sudo "}apt-get install ${apt.join(" ")}\``;
  if (!isLinux && brew) return `With Homebrew (https://brew.sh), run \`brew install ${brew.join(" ")}\``;
  return `Install ${name} with your system's package manager`;
}

function planFor({ apt, brew }: Software): { packages: string[]; refresh?: Command; install: Command } | undefined {
  if (hasApt() && (isRoot || findProgram("sudo"))) {
    const install = asRoot(...APT_GET, "install", "--yes", "--no-install-recommends", ...apt);
    return { packages: apt, refresh: asRoot(...APT_GET, "update"), install };
  }
  return brew && findProgram("brew") ? { packages: brew, install: ["brew", "install", ...brew] } : undefined;
}

function hasApt(): boolean {
  return isLinux && findProgram("apt-get") !== undefined;
}

async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY || process.env.CI) return true;
  // Not as a terminal: readline would swallow Ctrl-C.
  const lines = createInterface({ input: process.stdin, terminal: false });
  process.stderr.write(`  ${question} [Y/n] `);
  for await (const answer of lines) {
    lines.close();
    return /^(y|yes|)$/i.test(answer.trim());
  }
  return false;
}
