import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type Docker from "dockerode";
import { execa } from "execa";
import { findImage, follow, pull } from "../core/environments/images.ts";
import { Failure, messageOf } from "../core/failure.ts";
import { isLinux, isRoot, lastLines } from "./processes.ts";
import { type Report, say, step } from "./progress.ts";
import { ensureProgram, type Software } from "./system-packages.ts";

const SUITE = "trixie";
const HOMEMADE = { repo: "drydock-base", tag: SUITE };
const TIMEOUT_MS = 15 * 60_000;

export const MMDEBSTRAP: Software = {
  name: "mmdebstrap",
  // Without root it works in a user namespace, which takes uidmap.
  apt: ["mmdebstrap", "debian-archive-keyring", ...(isRoot ? [] : ["uidmap"])],
};

/** The name of an image to build on: the wanted one, or where that cannot be had, a Debian made from packages. */
export async function ensureBaseImage(docker: Docker, wanted: string): Promise<string> {
  if (await findImage(docker, wanted)) return wanted;
  try {
    await step(`Pulling ${wanted}`, (report) => pull(docker, wanted, report, AbortSignal.timeout(TIMEOUT_MS)));
    return wanted;
  } catch (cause) {
    const problem = `Could not pull ${wanted} (${messageOf(cause).trim()}).`;
    if (!isLinux) {
      const remedy = "Check Docker's network, or set DRYDOCK_BASE_IMAGE to a Debian image that it can reach.";
      throw new Failure("image_failed", `${problem} ${remedy}`, { cause });
    }
    say(`${problem} Drydock uses a base made from Debian's packages instead.`);
  }

  const homemade = `${HOMEMADE.repo}:${HOMEMADE.tag}`;
  if (!(await findImage(docker, homemade))) {
    await ensureProgram("mmdebstrap", MMDEBSTRAP);
    await step(`Making a Debian ${SUITE} base image`, (report) => makeFromPackages(docker, report));
  }
  return homemade;
}

/** By way of a file: through a pipe, the engine would import whatever a failed run had written so far. */
async function makeFromPackages(docker: Docker, report: Report): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "drydock-base-"));
  const archive = join(folder, "root.tar");
  try {
    const child = execa("mmdebstrap", ["--variant=apt", SUITE, archive], { reject: false, timeout: TIMEOUT_MS });
    child.stderr.on("data", (chunk) => report(String(chunk)));
    const { failed, stderr } = await child;
    if (failed) {
      throw new Failure(
        "image_failed",
        `Could not make a base image from Debian's packages:\n${lastLines(stderr)}\n` +
          "Check the network, or load a Debian image into Docker and name it in DRYDOCK_BASE_IMAGE.",
      );
    }
    await follow(await docker.importImage(archive, { ...HOMEMADE }), report);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
