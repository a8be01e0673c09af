import { readFile } from "node:fs/promises";
import { dirname } from "node:path";
import type Docker from "dockerode";
import { execa } from "execa";
import { inject } from "vitest";
import { findImage, follow } from "../../core/environments/images.ts";
import { lockDataFolder } from "../../infra/data-folder.ts";
import { connect } from "../../infra/engine-client.ts";
import { PrivateEngine } from "../../infra/private-engine.ts";
import { findProgram, isLinux, isRoot } from "../../infra/processes.ts";
import { ensureSandboxImage } from "../../infra/sandbox-image.ts";

export const canStartEngine = isLinux && isRoot && Boolean(findProgram("dockerd"));

/**
 * A second Docker engine, which a test may stop. It copies the tools' image from the engine that tests share.
 * That is a gigabyte, so its folder is kept between runs.
 */
export async function startOwnEngine(name: string) {
  const folder = `/var/lib/drydock-test-${name}`;
  const lock = await lockDataFolder(folder);
  const engine = await PrivateEngine.of(folder);
  const stop = () => engine.stop().then(() => clearOrphans(engine.host, folder));
  const close = () => stop().finally(lock.release);
  try {
    const { docker, host } = await engine.start();
    await copyTools((await connect(inject("dockerHost"))).docker, docker);
    await ensureSandboxImage(docker, { baseImage: inject("baseImage") });
    return { docker, host, close, stop, start: () => engine.start() };
  } catch (error) {
    await close();
    throw error;
  }
}

async function copyTools(from: Docker, to: Docker): Promise<void> {
  const layers = await from.getImage(inject("sandboxImage")).history();
  const tag = layers.flatMap(({ Tags }) => Tags ?? []).find((name) => name.startsWith("drydock-tools:"));
  if (await findImage(to, tag)) return;
  await to.pruneImages({ filters: { dangling: ["false"] } });
  await follow(await to.loadImage(await from.getImage(tag).get()), () => {});
}

/**
 * Docker 20.10 loses track of a container that is starting as it stops. It leaves the shim, which names this
 * engine's own socket, and a mount that keeps the next engine from removing the container.
 */
async function clearOrphans(host: string, folder: string): Promise<void> {
  const find = async (...args: string[]) => (await execa("pgrep", args, { reject: false, lines: true })).stdout;
  const runtime = dirname(new URL(host).pathname);
  for (const shim of await find("-f", `^[^ ]*containerd-shim.* -address ${runtime}/`))
    await execa("sh", ["-c", 'kill -9 "$@"', "sh", ...(await find("-P", shim)), shim], { reject: false });
  const mounts = (await readFile("/proc/mounts", "utf8")).split("\n").map((line) => line.split(" ")[1]);
  for (const mount of mounts.filter((path) => path?.startsWith(`${folder}/`))) {
    console.log(`The engine left ${mount} mounted.`);
    await execa("umount", ["--lazy", mount], { reject: false });
  }
}
