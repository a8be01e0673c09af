import { createHash } from "node:crypto";
import { chmod, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type Docker from "dockerode";
import type { Config } from "../core/config.ts";
import { Failure, messageOf } from "../core/failure.ts";
import { packagePath } from "../core/package.ts";
import { ensureBaseImage } from "./base-image.ts";
import { findImage, follow } from "./images.ts";
import { lastLines, readIfPresent } from "./processes.ts";
import { type Report, step } from "./progress.ts";

const BUILD_TIMEOUT_MS = 30 * 60_000;
const KEPT_OUTPUT = 4096;

type ImageConfig = Pick<Config, "baseImage">;

/** All that goes into the image, and a tag that changes whenever any of it does. */
interface Recipe {
  tag: string;
  files: Record<string, string>;
}

/** The id of the image that sandboxes start from, built if the engine does not have it. */
export async function ensureSandboxImage(docker: Docker, config: ImageConfig): Promise<string> {
  const recipe = await readRecipe(config);
  const existing = await findImage(docker, recipe.tag);
  if (existing) return existing;

  const base = await ensureBaseImage(docker, config.baseImage);
  return step("Building the sandbox image", (report) => build(docker, recipe, base, report));
}

export async function findSandboxImage(docker: Docker, config: ImageConfig): Promise<string | undefined> {
  return findImage(docker, (await readRecipe(config)).tag);
}

async function readRecipe({ baseImage }: ImageConfig): Promise<Recipe> {
  const files = {
    Dockerfile: await readShipped("sandbox-image/Dockerfile"),
    "agent.cjs": await readShipped("dist/sandbox/agent.cjs"),
  };
  const hash = createHash("sha256").update(JSON.stringify([baseImage, files]));
  return { tag: `drydock-sandbox:${hash.digest("hex").slice(0, 16)}`, files };
}

async function readShipped(path: string): Promise<string> {
  const text = await readIfPresent(packagePath(path));
  if (text === undefined) throw new Failure("not_built", `${packagePath(path)} is missing. Run \`npm run build\`.`);
  return text;
}

async function build(docker: Docker, { tag, files }: Recipe, base: string, report: Report): Promise<string> {
  const context = await mkdtemp(join(tmpdir(), "drydock-image-"));
  let output = "";
  try {
    for (const [name, text] of Object.entries(files)) {
      await writeFile(join(context, name), text);
      await chmod(join(context, name), 0o644); // COPY keeps the mode, which must not depend on the umask.
    }
    const progress = await docker.buildImage(
      { context, src: Object.keys(files) },
      {
        t: tag,
        buildargs: { ...proxyVariables(), BASE: base },
        ...((await hasBridge(docker)) ? {} : { networkmode: "host" }),
        forcerm: true,
        abortSignal: AbortSignal.timeout(BUILD_TIMEOUT_MS),
      },
    );
    await follow(progress, (text) => {
      output = (output + text).slice(-KEPT_OUTPUT);
      report(text);
    });
    return (await docker.getImage(tag).inspect()).Id;
  } catch (cause) {
    throw new Failure(
      "image_failed",
      `Could not build the sandbox image on ${base}:\n${lastLines(output + messageOf(cause))}\n` +
        "The base must be Debian or Ubuntu, and the engine must reach its packages. Behind a proxy, set http_proxy.",
      { cause },
    );
  } finally {
    await rm(context, { recursive: true, force: true });
  }
}

async function hasBridge(docker: Docker): Promise<boolean> {
  // The default network, which Podman names after itself.
  return (await docker.listNetworks()).some(({ Name }) => Name === "bridge" || Name === "podman");
}

/** Docker knows these arguments, and keeps them out of the image and its history. apt reads only the lower case. */
function proxyVariables(): Record<string, string> {
  const entries = ["http_proxy", "https_proxy", "no_proxy"].flatMap((name) => {
    const value = process.env[name] || process.env[name.toUpperCase()];
    return value ? [name, name.toUpperCase()].map((spelling) => [spelling, value]) : [];
  });
  return Object.fromEntries(entries);
}
