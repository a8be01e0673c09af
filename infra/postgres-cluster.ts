import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { mkdir, readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { Failure, messageOf } from "../core/failure.ts";
import { findPostgresPrograms, type PostgresPrograms, postgresSoftware } from "./postgres-programs.ts";
import { isLinux, isRoot, lastLines, readIfPresent } from "./processes.ts";
import { type Account, makePrivateFolder } from "./runtime-folder.ts";
import { install } from "./system-packages.ts";

export const SUPERUSER = "drydock";

/** A folder of PostgreSQL's data, with what it takes to run programs on it. */
export interface Cluster {
  folder: string;
  log: string;
  programs: PostgresPrograms;
  /** Set under root, as whom PostgreSQL refuses to run. */
  account: Account | undefined;
}

export function clusterFolder(dataDir: string): string {
  return join(dataDir, "postgres");
}

/** The major version that wrote the data, or undefined when there is none yet. */
export async function clusterVersion(dataDir: string): Promise<number | undefined> {
  return Number(await readIfPresent(join(clusterFolder(dataDir), "PG_VERSION"))) || undefined;
}

/** Installs PostgreSQL and creates the cluster, where either is missing. */
export async function prepareCluster(dataDir: string): Promise<Cluster> {
  const major = await clusterVersion(dataDir);
  const programs = (await findPostgresPrograms(major)) ?? (await installPrograms(major));
  const account = isRoot ? await unprivilegedAccount() : undefined;
  await mkdir(join(dataDir, "logs"), { recursive: true, mode: 0o700 });
  const cluster = { folder: clusterFolder(dataDir), log: join(dataDir, "logs", "postgres.log"), programs, account };
  if (!major) await initialise(cluster);
  return cluster;
}

/** Starts a program on the cluster, in a process group of its own, where the terminal's Ctrl-C does not reach. */
export async function launch(
  { folder, log, account }: Cluster,
  program: string,
  args: string[],
): Promise<ChildProcess> {
  const output = openSync(log, "w", 0o600);
  const data = openSync(folder, "r");
  // The account may be barred from a folder above the data, such as /root. A descriptor that we opened leads
  // straight there, which takes neither looser permissions nor any capability.
  const path = account ? "/proc/self/fd/3" : folder;
  try {
    const child = spawn(program, ["-D", path, ...args], {
      ...account,
      cwd: "/",
      env: { PATH: "/usr/bin:/bin", LC_ALL: "C" },
      detached: true,
      stdio: ["ignore", output, output, data],
    });
    await once(child, "spawn");
    return child;
  } catch (cause) {
    const remedy = `Install PostgreSQL where ${account ? "the user postgres" : "you"} can run it`;
    throw new Failure(
      "postgres_failed",
      `Cannot run ${program} (${messageOf(cause)}). ${remedy}, or set DRYDOCK_DATABASE_URL.`,
    );
  } finally {
    closeSync(output);
    closeSync(data);
  }
}

export async function failureOf({ log }: Cluster, what: string): Promise<Failure> {
  return new Failure(
    "postgres_failed",
    `${what}. ${log} ends with:\n${lastLines(await readFile(log, "utf8"))}\n` +
      "Mend that, or set DRYDOCK_DATABASE_URL to a server of your own.",
  );
}

/** Made aside and then renamed, so that an interruption leaves no half-made cluster in the way. */
async function initialise(cluster: Cluster): Promise<void> {
  const staging = { ...cluster, folder: `${cluster.folder}.new` };
  await rm(staging.folder, { recursive: true, force: true, maxRetries: 5 });
  await makePrivateFolder(staging.folder, cluster.account);
  // Trust is safe: the only way in is a socket in a private folder.
  const options = [
    `--username=${SUPERUSER}`,
    "--encoding=UTF8",
    "--locale=C",
    "--auth-local=trust",
    "--auth-host=reject",
  ];
  const [code] = await once(await launch(staging, cluster.programs.initdb, options), "exit");
  if (code !== 0) throw await failureOf(cluster, "PostgreSQL could not create its data folder");
  await rename(staging.folder, cluster.folder);
}

async function installPrograms(major: number | undefined): Promise<PostgresPrograms> {
  await install(postgresSoftware(major));
  const programs = await findPostgresPrograms(major);
  if (programs) return programs;
  throw new Failure(
    "missing_software",
    "This system's PostgreSQL is too old or cannot be found. Put a newer one on PATH, or set DRYDOCK_DATABASE_URL.",
  );
}

async function unprivilegedAccount(): Promise<Account> {
  if (isLinux) {
    const { stdout } = await execa("getent", ["passwd", "postgres"], { reject: false });
    const [, , uid, gid] = stdout.split(":");
    if (uid && gid) return { uid: Number(uid), gid: Number(gid) };
  }
  const remedy = `Start Drydock as an ordinary user${isLinux ? ", or run `useradd --system postgres`" : ""}.`;
  throw new Failure("postgres_failed", `PostgreSQL does not run as root. ${remedy}`);
}
