import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import Docker from "dockerode";
import { execa } from "execa";
import { Failure, messageOf } from "../core/failure.ts";
import { codeOf } from "./processes.ts";

/** The 1.x API that Drydock is written against. No one version suits every engine. */
const PREFERRED_API_MINOR = 47;
/** dockerd takes connections long before it answers them, and Docker Desktop may have to wake its virtual machine. */
const ANSWER_TIMEOUT_MS = 60_000;

export interface Connection {
  docker: Docker;
  /** In the form of DOCKER_HOST. */
  host: string;
}

/** Connects, at an API version that both sides speak. Rejects when nothing answers. */
export async function connect(host: string): Promise<Connection> {
  const address = addressOf(host);
  const { ApiVersion, MinAPIVersion } = await new Docker({ ...address, timeout: ANSWER_TIMEOUT_MS }).version();
  return { docker: new Docker({ ...address, version: negotiate(MinAPIVersion, ApiVersion) }), host };
}

/** A host that the user named is the only one to use: another engine is not what they asked for. */
export async function connectToNamed(host: string): Promise<Connection> {
  try {
    return await connect(host);
  } catch (cause) {
    throw new Failure(
      "engine_unreachable",
      `No Docker engine answers at DOCKER_HOST=${host} (${messageOf(cause)}). Start it, or unset DOCKER_HOST.`,
      { cause },
    );
  }
}

/**
 * The first engine that answers. One that runs but is silent, or bars this user, is a failure:
 * a private engine beside it would remove its bridge.
 */
export async function connectToFirst(hosts: string[]): Promise<Connection | undefined> {
  let obstacle: Failure | undefined;
  for (const host of hosts) {
    try {
      return await connect(host);
    } catch (error) {
      obstacle ??= obstacleAt(host, error);
    }
  }
  if (obstacle) throw obstacle;
  return undefined;
}

function obstacleAt(host: string, cause: unknown): Failure | undefined {
  if (!host.startsWith("unix://") || ["ENOENT", "ECONNREFUSED"].includes(codeOf(cause))) return undefined;
  if (codeOf(cause) === "EACCES") {
    const remedy = "Run `sudo usermod -aG docker $USER`, then `newgrp docker` (or log in anew), and start again.";
    return new Failure("engine_forbidden", `This user may not use the Docker engine at ${host}. ${remedy}`);
  }
  const remedy = "It may still be starting. Start again when `docker info` works.";
  return new Failure("engine_silent", `The Docker engine at ${host} gave no answer (${messageOf(cause)}). ${remedy}`);
}

/** Where engines usually listen: first where the `docker` command would look. */
export async function usualHosts(): Promise<string[]> {
  const context = await execa("docker", ["context", "inspect", "--format", "{{.Endpoints.docker.Host}}"], {
    reject: false,
    timeout: ANSWER_TIMEOUT_MS,
  });
  const sockets = [
    "/var/run/docker.sock",
    join(process.env.XDG_RUNTIME_DIR || `/run/user/${process.getuid?.()}`, "docker.sock"),
    join(homedir(), ".docker/run/docker.sock"),
    join(homedir(), ".docker/desktop/docker.sock"),
  ];
  const hosts = sockets.filter((socket) => existsSync(socket)).map((socket) => `unix://${socket}`);
  return [...new Set(context.failed ? hosts : [context.stdout, ...hosts])];
}

function negotiate(oldest: string | undefined, newest: string): string {
  const minorOf = (version = "1.0"): number => Number(version.split(".")[1]);
  return `v1.${Math.min(minorOf(newest), Math.max(minorOf(oldest), PREFERRED_API_MINOR))}`;
}

/** dockerode adds the certificates of DOCKER_CERT_PATH by itself. */
function addressOf(host: string): Docker.DockerOptions {
  if (host.startsWith("unix://"))
    return { socketPath: host.slice("unix://".length), host: undefined, protocol: "http" };
  const { protocol, hostname, port, username } = new URL(host.includes("://") ? host : `tcp://${host}`);
  if (protocol === "ssh:") {
    return { protocol: "ssh", host: hostname, port, username, sshOptions: { agent: process.env.SSH_AUTH_SOCK } };
  }
  const secure = Boolean(process.env.DOCKER_TLS_VERIFY) || port === "2376";
  return { protocol: secure ? "https" : "http", host: hostname, port: port || (secure ? 2376 : 2375) };
}
