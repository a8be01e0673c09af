import { randomUUID } from "node:crypto";
import type { Config } from "./config.ts";
import { ConnectionStore } from "./connections.ts";
import { connectDatabase, type Database, migrate } from "./database/client.ts";
import { Wakeups } from "./database/wakeups.ts";
import { GitHubAccess } from "./github/access.ts";
import { JobQueue } from "./jobs/queue.ts";
import { createLog, type Log } from "./log.ts";
import { Vault } from "./secrets.ts";

/** What the orchestrator and the worker both stand on. */
export interface Core {
  config: Config;
  log: Log;
  db: Database;
  queue: JobQueue;
  wakeups: Wakeups;
  vault: Vault;
  connections: ConnectionStore;
  github: GitHubAccess;
  close(): Promise<void>;
}

export async function openCore(config: Config, databaseUrl: string): Promise<Core> {
  const log = createLog(config);
  await migrate(databaseUrl);
  const db = connectDatabase(databaseUrl);
  const vault = await Vault.open(config.dataDir);
  const connections = new ConnectionStore(config, db, vault);
  const wakeups = new Wakeups(databaseUrl, log);
  const [queue] = await Promise.all([
    JobQueue.open({ databaseUrl, redisUrl: config.redisUrl, namespace: await queueNamespace(db), log }),
    wakeups.connect(),
  ]);
  return {
    config,
    log,
    db,
    queue,
    wakeups,
    vault,
    connections,
    github: new GitHubAccess(config.githubApiUrl, config.githubWriteSeconds * 1000, connections),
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
