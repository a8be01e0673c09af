import { chmod, copyFile, cp, mkdtemp, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type Docker from "dockerode";
import { execa } from "execa";
import type { Config } from "../core/config.ts";
import { trustedCertificates } from "../core/environments/certificates.ts";
import { findImage, follow } from "../core/environments/images.ts";
import { Failure, messageOf } from "../core/failure.ts";
import { packagePath } from "../core/package.ts";
import { sha256 } from "../core/secrets.ts";
import { AGENT_PATH } from "../protocol/channel.ts";
import { ensureBaseImage } from "./base-image.ts";
import { lastLines, readIfPresent } from "./processes.ts";
import { step } from "./progress.ts";

const MISE_VERSION = "2026.9.15";
const BUILD_TIMEOUT_MS = 30 * 60_000;
const KEPT_OUTPUT = 4096;
const SOURCES = packagePath("sandbox-image");

type ImageConfig = Pick<Config, "baseImage">;

/** The id of the image that sandboxes start from, built if the engine does not have it. */
export async function ensureSandboxImage(docker: Docker, config: ImageConfig): Promise<string> {
  const { toolsTag, tag, agent } = await readRecipe(config);
  const existing = await findImage(docker, tag);
  if (existing) return existing;

  // An image of its own, so that a new agent costs neither time nor network.
  if (!(await findImage(docker, toolsTag))) {
    const base = await ensureBaseImage(docker, config.baseImage);
    await build(docker, "Building the sandbox image", toolsTag, base, (context) => gatherTools(docker, context));
  }
  return build(docker, "Adding the agent to the sandbox image", tag, toolsTag, async (context) => {
    await writeFile(join(context, "Dockerfile"), `ARG BASE\nFROM \${BASE}\nCOPY agent.cjs ${AGENT_PATH}\n`);
    await writeFile(join(context, "agent.cjs"), agent);
    await chmod(join(context, "agent.cjs"), 0o644); // COPY keeps the mode, which must not depend on the umask.
  });
}

export async function findSandboxImage(docker: Docker, config: ImageConfig): Promise<string | undefined> {
  return findImage(docker, (await readRecipe(config)).tag);
}

/** Each tag changes whenever anything in its image does. */
async function readRecipe({ baseImage }: ImageConfig): Promise<{ toolsTag: string; tag: string; agent: string }> {
  const agentPath = packagePath("dist/sandbox/agent.cjs");
  const agent = await readIfPresent(agentPath);
  if (agent === undefined) throw new Failure("not_built", `${agentPath} is missing. Run \`npm run build\`.`);
  const names = ["Dockerfile", ...(await readdir(join(SOURCES, "scripts"))).sort().map((name) => `scripts/${name}`)];
  const sources = await Promise.all(names.map((name) => readFile(join(SOURCES, name), "utf8")));
  const toolsTag = `drydock-tools:${sha256(JSON.stringify([baseImage, MISE_VERSION, sources])).slice(0, 16)}`;
  return { toolsTag, tag: `drydock-sandbox:${sha256(toolsTag + agent).slice(0, 16)}`, agent };
}

/** mise comes through this machine's npm, which knows its registry, proxy and credentials. */
async function gatherTools(docker: Docker, context: string): Promise<void> {
  const { Arch } = await docker.version();
  const mise = `@jdxcode/mise-linux-${Arch === "amd64" ? "x64" : Arch}@${MISE_VERSION}`;
  const { stdout } = await execa("npm", ["pack", mise, "--loglevel=error", "--no-json"], { cwd: context });
  await rename(join(context, stdout.trim()), join(context, "mise.tgz"));
  await cp(join(SOURCES, "scripts"), join(context, "scripts"), { recursive: true });
  await copyFile(join(SOURCES, "Dockerfile"), join(context, "Dockerfile"));
  await copyFile(process.execPath, join(context, "worker-node"));
  await writeFile(join(context, "certificates.pem"), (await trustedCertificates()).join("\n"));
}

function build(
  docker: Docker,
  title: string,
  tag: string,
  base: string,
  fill: (context: string) => Promise<void>,
): Promise<string> {
  return step(title, async (report) => {
    const context = await mkdtemp(join(tmpdir(), "drydock-image-"));
    let output = "";
    try {
      await fill(context);
      const progress = await docker.buildImage(
        { context, src: await readdir(context) },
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
          "The base must be Debian or Ubuntu, and its packages, npm's and conda-forge's must be within reach. " +
          "Behind a proxy, set http_proxy and https_proxy.",
        { cause },
      );
    } finally {
      await rm(context, { recursive: true, force: true });
    }
  });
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
