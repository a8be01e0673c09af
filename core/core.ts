import { randomUUID } from "node:crypto";
import type { Config } from "./config.ts";
import { ConnectionStore } from "./connections.ts";
import { connectDatabase, type Database } from "./database/client.ts";
import { migrate } from "./database/migrations.ts";
import { MODELS_CHANGED, Wakeups } from "./database/wakeups.ts";
import { bookPace } from "./duties.ts";
import { GitHubAccess } from "./github/access.ts";
import { WRITE_BURST } from "./github/pacer.ts";
import { JobQueue } from "./jobs/queue.ts";
import { openVault } from "./keyring.ts";
import { createLog, type Log } from "./log.ts";
import { CoolDowns } from "./models/cool-downs.ts";
import { setUpFetch } from "./outbound.ts";
import type { Vault } from "./secrets.ts";

/** What the orchestrator and the worker both stand on. */
export interface Core {
  config: Config;
  log: Log;
  databaseUrl: string;
  db: Database;
  queue: JobQueue;
  wakeups: Wakeups;
  vault: Vault;
  connections: ConnectionStore;
  coolDowns: CoolDowns;
  github: GitHubAccess;
  close(): Promise<void>;
}

export async function openCore(config: Config, databaseUrl: string): Promise<Core> {
  const log = createLog(config);
  await setUpFetch(config);
  await migrate(databaseUrl);
  const db = connectDatabase(databaseUrl, config.leaseSeconds);
  const vault = await openVault(config, db).catch(async (error: unknown) => {
    await db.$disconnect();
    throw error;
  });
  const connections = new ConnectionStore(config, db, vault);
  const wakeups = new Wakeups(databaseUrl, log);
  const coolDowns = new CoolDowns(db, log);
  const catchUp = (): void => {
    connections.forgetModels();
    void coolDowns.reload();
  };
  wakeups.on(MODELS_CHANGED, catchUp).on("reconnected", catchUp);
  const [queue] = await Promise.all([
    JobQueue.open({ databaseUrl, redisUrl: config.redisUrl, namespace: await queueNamespace(db), log }),
    wakeups.connect().then(() => coolDowns.reload()),
  ]);
  return {
    config,
    log,
    databaseUrl,
    db,
    queue,
    wakeups,
    vault,
    connections,
    coolDowns,
    github: new GitHubAccess(
      config.githubApiUrl,
      (account) => bookPace(db, `github ${account}`, config.githubWriteSeconds * 1000, WRITE_BURST),
      connections,
    ),
    close: async () => {
      await Promise.all([queue.close(), wakeups.close()]);
      await db.$disconnect();
    },
  };
}

async function queueNamespace(db: Database): Promise<string> {
  const key = "queue-namespace";
  await db.setting.createMany({ data: { key, value: `drydock-${randomUUID()}` }, skipDuplicates: true });
  return (await db.setting.findUniqueOrThrow({ where: { key } })).value;
}
