import pg from "pg";
import type { Config } from "../core/config.ts";
import { ConnectionStore, type GitHubApp } from "../core/connections.ts";
import { connectDatabase } from "../core/database/client.ts";
import { messageOf } from "../core/failure.ts";
import { checkGitHubApp } from "../core/github/access.ts";
import { checkGitHubToken } from "../core/github/client.ts";
import { findVault } from "../core/keyring.ts";
import { checkModel } from "../core/models/check.ts";
import { Lineup } from "../core/models/lineup.ts";
import { routesTo } from "../core/models/routes.ts";
import { setUpFetch } from "../core/outbound.ts";
import * as checks from "../infra/checks.ts";
import { type Finding, note, ok, problem } from "../infra/checks.ts";
import { lockDataFolder } from "../infra/data-folder.ts";
import { type Engine, findEngine } from "../infra/engine.ts";
import { findPostgres, startPostgres } from "../infra/postgres.ts";
import { clusterVersion } from "../infra/postgres-cluster.ts";
import { findPostgresPrograms, postgresSoftware } from "../infra/postgres-programs.ts";
import { findProgram } from "../infra/processes.ts";
import { GIT_LFS } from "../infra/system-packages.ts";

const MARKS = { ok: "✓", note: "!", problem: "✗" };
const CONNECT_TIMEOUT_MS = 10_000;
const NO_MODEL = "None is set. Enter a key in the dashboard, or set DRYDOCK_MODEL and DRYDOCK_MODEL_API_KEY.";

type Access = Pick<Config, "githubToken"> & { lineup?: Lineup; githubApp?: GitHubApp };

/** Checks all that Drydock needs and says how to mend it. Installs nothing. Resolves to whether all is well. */
export async function doctor(config: Config): Promise<boolean> {
  let healthy = true;
  async function examine(subject: string, check: () => Finding | Promise<Finding>): Promise<void> {
    const { level, message } = await Promise.resolve()
      .then(check)
      .catch((error: unknown) => problem(messageOf(error)));
    console.log(`${MARKS[level]} ${subject.padEnd(14)} ${message}`);
    healthy &&= level !== "problem";
  }

  const { redisUrl } = config;
  let access: Access = config;
  let engine: Engine | undefined;

  await setUpFetch(config);
  await examine("Node", checks.checkNode);
  await examine("git", checks.checkGit);
  await examine("Git LFS", () =>
    findProgram("git-lfs") ? ok("Installed") : note(checks.notInstalled(GIT_LFS).message),
  );
  await examine("Disk", () => checks.checkDisk(config));
  await examine("PostgreSQL", () =>
    checkDatabase(config, async (url) => {
      access = await readAccess(config, url);
    }),
  );
  if (redisUrl) await examine("Redis", () => checks.checkRedis(redisUrl));
  await examine("Docker", async () => {
    engine = await findEngine(config.dataDir);
    return checks.checkEngine(engine);
  });
  await examine("Sandbox image", () => checks.checkImage(engine?.docker, config));
  const { lineup = new Lineup(config) } = access;
  if (!lineup.all.length) await examine("Model", () => problem(NO_MODEL));
  for (const { model } of lineup.all) await examine("Model", () => checkModelAccess(lineup, model));
  await examine("GitHub", () => checkGitHubAccess(config.githubApiUrl, access));
  return healthy;
}

/** Calls `visit` if there is a database to look into. An embedded one that is stopped runs for just that long. */
async function checkDatabase(config: Config, visit: (url: string) => Promise<void>): Promise<Finding> {
  const { dataDir, databaseUrl } = config;
  async function examineServer(url: string): Promise<Finding> {
    const finding = await checkServer(url, databaseUrl ? "DRYDOCK_DATABASE_URL" : dataDir);
    if (finding.level === "ok") await visit(url);
    return finding;
  }

  const running = databaseUrl ?? (await findPostgres(dataDir));
  if (running) return examineServer(running);

  const major = await clusterVersion(dataDir);
  const programs = await findPostgresPrograms(major);
  if (!programs) return checks.notInstalled(postgresSoftware(major));
  if (!major) return ok(`${programs.major}, with no data until the first start`);

  const lock = await lockDataFolder(dataDir);
  try {
    const postgres = await startPostgres(dataDir);
    return await examineServer(postgres.url).finally(postgres.stop);
  } finally {
    await lock.release();
  }
}

async function checkServer(url: string, where: string): Promise<Finding> {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: CONNECT_TIMEOUT_MS });
  try {
    await client.connect();
    const { rows } = await client.query<{ version: string; mayCreate: boolean | null }>(
      `SELECT split_part(current_setting('server_version'), ' ', 1) AS version,
              has_schema_privilege(current_schema(), 'CREATE') AS "mayCreate"`,
    );
    if (rows[0]?.mayCreate) return ok(`${rows[0].version} at ${where}`);
    return problem(`The user in ${where} may not create tables. Make it the owner of the database.`);
  } catch (error) {
    const remedy = "See that the server runs, and that the address, user and database are right.";
    return problem(`Cannot use the server at ${where} (${messageOf(error)}). ${remedy}`);
  } finally {
    await client.end();
  }
}

/** What the environment sets, or else what was saved in the dashboard. */
async function readAccess(config: Config, url: string): Promise<Access> {
  const db = connectDatabase(url);
  try {
    const [schema] = await db.$queryRaw<
      { ready: boolean }[]
    >`SELECT to_regclass('drydock_migrations') IS NOT NULL AS ready`;
    if (!schema?.ready) return config;
    const vault = await findVault(config, db);
    if (!vault) return config;
    const store = new ConnectionStore(config, db, vault);
    return { lineup: await store.models(), githubToken: await store.githubToken(), githubApp: await store.githubApp() };
  } finally {
    await db.$disconnect();
  }
}

async function checkModelAccess(lineup: Lineup, model: string): Promise<Finding> {
  await checkModel(routesTo(lineup.require(model)));
  return ok(`${model} answers`);
}

async function checkGitHubAccess(apiUrl: string, { githubToken, githubApp }: Access): Promise<Finding> {
  const found = [
    githubApp && `The App ${await checkGitHubApp(apiUrl, githubApp)} can sign in`,
    githubToken && `The token belongs to ${await checkGitHubToken(apiUrl, githubToken)}`,
  ].filter(Boolean);
  if (found.length) return ok(found.join(". "));
  return note("Not connected, so no pull requests. Create an App in the dashboard, or set DRYDOCK_GITHUB_TOKEN.");
}
