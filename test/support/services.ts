// What one install keeps in the PostgreSQL server and the Docker engine that all tests share.
import { randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Docker from "dockerode";
import pg from "pg";

export interface Services {
  dockerHost: string;
  databaseUrl: string;
  /** What the engine's sandbox image was built on. Another base would build it again. */
  baseImage: string;
  /** What makes a short-lived server cheaper, and changes nothing that it does. Benchmarks go without. */
  thrift?: { nodeFlags: string[]; env: Record<string, string> };
}

export async function execute(databaseUrl: string, statement: string): Promise<void> {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

export async function createDatabase(serverUrl: string) {
  const name = `drydock_${randomBytes(6).toString("hex")}`;
  await execute(serverUrl, `CREATE DATABASE ${name}`);
  const url = new URL(serverUrl);
  url.pathname = name;
  return { url: url.href, drop: () => execute(serverUrl, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`) };
}

/** The containers and images that carry the label of the install in `dataDir`. */
export function dockerObjects(dockerHost: string, dataDir: string) {
  const { protocol, pathname, hostname, port } = new URL(dockerHost);
  const docker = new Docker(protocol === "unix:" ? { socketPath: pathname } : { host: hostname, port });
  const idFile = join(dataDir, "install-id");

  const filters = () => ({ label: [`drydock.install=${readFileSync(idFile, "utf8").trim()}`] });
  const containers = () => docker.listContainers({ all: true, filters: filters() });
  const images = () => docker.listImages({ filters: filters() });

  async function removeAll(): Promise<void> {
    if (!existsSync(idFile)) return;
    for (const { Id } of await containers()) await docker.getContainer(Id).remove({ force: true }).catch(unlessGoing);
    // An image cannot go before those that were made from it.
    const newestFirst = (await images()).sort((a, b) => b.Created - a.Created);
    for (const { Id } of newestFirst) await docker.getImage(Id).remove({ force: true }).catch(unlessGoing);
  }

  return { docker, containers, images, removeAll };
}

/** 404: it has gone. 409: it is on its way out, or goes with the last thing that uses it. */
function unlessGoing(error: { statusCode?: number }): void {
  if (error.statusCode !== 404 && error.statusCode !== 409) throw error;
}
