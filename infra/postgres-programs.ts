import { readdir } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { execa } from "execa";
import { findProgram, SEARCH_PATH } from "./processes.ts";
import type { Software } from "./system-packages.ts";

const OLDEST_MAJOR = 14;
/** Debian, Homebrew on Apple silicon and on Intel, and the RPMs keep a folder for each version, outside PATH. */
const SHELVES = [
  { folder: "/usr/lib/postgresql", entry: /^\d+$/ },
  { folder: "/opt/homebrew/opt", entry: /^postgresql(@\d+)?$/ },
  { folder: "/usr/local/opt", entry: /^postgresql(@\d+)?$/ },
  { folder: "/home/linuxbrew/.linuxbrew/opt", entry: /^postgresql(@\d+)?$/ },
  { folder: "/usr", entry: /^pgsql-\d+$/ },
];

export interface PostgresPrograms {
  major: number;
  postgres: string;
  initdb: string;
}

/** The server of the given major version, since no other can read its data. With none given, the newest. */
export async function findPostgresPrograms(major?: number): Promise<PostgresPrograms | undefined> {
  const folders = [...(await Promise.all(SHELVES.map(foldersOn))).flat(), ...SEARCH_PATH.split(delimiter)];
  const servers = new Set(folders.flatMap((folder) => findProgram("postgres", [folder]) ?? []));
  const installed = await Promise.all([...servers].map(describe));
  return installed
    .filter((programs) => (major ? programs.major === major : programs.major >= OLDEST_MAJOR))
    .sort((a, b) => b.major - a.major)[0];
}

export function postgresSoftware(major?: number): Software {
  if (major) return { name: `PostgreSQL ${major}`, apt: [`postgresql-${major}`], brew: [`postgresql@${major}`] };
  return { name: "PostgreSQL", apt: ["postgresql"], brew: ["postgresql@17"] };
}

async function foldersOn({ folder, entry }: (typeof SHELVES)[number]): Promise<string[]> {
  const names = await readdir(folder).catch(() => []);
  return names.filter((name) => entry.test(name)).map((name) => join(folder, name, "bin"));
}

async function describe(postgres: string): Promise<PostgresPrograms> {
  const { stdout } = await execa(postgres, ["--version"], { reject: false });
  return { major: Number(/\d+/.exec(stdout)?.[0]), postgres, initdb: join(dirname(postgres), "initdb") };
}
