import { once } from "node:events";
import { createWriteStream, existsSync } from "node:fs";
import { mkdtemp, rename, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Config } from "../core/config.ts";
import { orAbort } from "../core/deadline.ts";
import { Failure, messageOf } from "../core/failure.ts";
import { keyOrigin, openKeyring } from "../core/keyring.ts";
import { Archive } from "../infra/backup/archive.ts";
import { dump } from "../infra/backup/dump.ts";
import { checkVersion, type LoadOptions, load } from "../infra/backup/load.ts";
import { lockDataFolder } from "../infra/data-folder.ts";
import { findPostgres, startPostgres } from "../infra/postgres.ts";
import { clusterVersion } from "../infra/postgres-cluster.ts";
import { say, step } from "../infra/progress.ts";

const STANDARD_STREAM = "-";

export async function backup(config: Config, file = defaultName()): Promise<void> {
  if (file === STANDARD_STREAM && process.stdout.isTTY)
    throw new Failure("usage", "A backup is not for the screen. Name a file, or redirect the output.");
  if (file !== STANDARD_STREAM && existsSync(file))
    throw new Failure("file_exists", `${file} exists. Name a new file.`);
  const running = config.databaseUrl ?? (await findPostgres(config.dataDir));
  if (!running && !(await clusterVersion(config.dataDir))) {
    throw new Failure(
      "no_data",
      `${config.dataDir} holds no database. Set DRYDOCK_DATA_DIR or DRYDOCK_DATABASE_URL as the server has them.`,
    );
  }

  const write = (url: string): Promise<void> =>
    step("Backing up", () =>
      file === STANDARD_STREAM ? orInterrupt(dump(url, process.stdout)) : dumpToFile(url, file),
    );
  await (running ? write(running) : withEmbedded(config, write)).catch(failedTo("back up"));
  say(`The backup does not hold the encryption key. Keep a copy of ${keyOrigin(config)}, in another place.`);
}

export async function restore(config: Config, file: string, options: LoadOptions): Promise<void> {
  if (file === STANDARD_STREAM) return withStdinAsFile((copy) => restore(config, copy, options));

  const header = await step("Checking the backup", () => orInterrupt(Archive.verify(file)));
  await checkVersion(header);
  if (header.keyring && !options.withoutSecrets) {
    await openKeyring(config, header.keyring).catch((error: Failure) => {
      throw new Failure(error.code, `${error.message} If the key is lost, --without-secrets restores all else.`);
    });
  }
  const read = (url: string): Promise<void> => step("Restoring", () => orInterrupt(load(url, file, options)));
  await (config.databaseUrl ? read(config.databaseUrl) : withEmbedded(config, read)).catch(failedTo("restore"));
  say(`Restored the backup of ${header.madeAt}. Tasks that were under way go on at the next start.`);
  if (options.withoutSecrets) say("Enter the model's key, GitHub's access and all other secrets again.");
}

/** Under another name until it is whole, so that half a backup cannot be taken for one. */
async function dumpToFile(url: string, file: string): Promise<void> {
  const partial = `${file}.${process.pid}.partial`;
  const output = createWriteStream(partial, { mode: 0o600, flush: true });
  try {
    await once(output, "open");
    await orInterrupt(dump(url, output));
    await rename(partial, file);
  } finally {
    await rm(partial, { force: true });
  }
  const megabytes = ((await stat(file)).size / 1e6).toLocaleString("en", { maximumSignificantDigits: 3 });
  say(`Wrote ${file} (${megabytes} MB).`);
}

async function withEmbedded({ dataDir }: Config, use: (url: string) => Promise<void>): Promise<void> {
  const lock = await lockDataFolder(dataDir);
  try {
    const postgres = await step("Starting PostgreSQL", () => startPostgres(dataDir));
    await use(postgres.url).finally(() => postgres.stop());
  } finally {
    await lock.release();
  }
}

/** A backup is read twice: to check it before anything is changed, and to load it. */
async function withStdinAsFile(use: (file: string) => Promise<void>): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "drydock-restore-"));
  try {
    await orInterrupt(pipeline(process.stdin, createWriteStream(join(folder, "backup"))));
    await use(join(folder, "backup"));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Makes a signal a failure, so that neither half a file nor a PostgreSQL is left behind. */
async function orInterrupt<T>(work: Promise<T>): Promise<T> {
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort(new Failure("interrupted", "It was interrupted. Run it again."));
  process.once("SIGINT", interrupt).once("SIGTERM", interrupt);
  return orAbort(work, interruption.signal).finally(() => process.off("SIGINT", interrupt).off("SIGTERM", interrupt));
}

function failedTo(action: string): (error: unknown) => never {
  return (error) => {
    throw error instanceof Failure ? error : new Failure("backup_failed", `Could not ${action}: ${messageOf(error)}`);
  };
}

function defaultName(): string {
  return `drydock-${new Date().toISOString().slice(0, 19).replaceAll(":", "")}Z.backup`;
}
