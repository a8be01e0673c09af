import { randomBytes } from "node:crypto";
import { type Drydock, type DrydockOptions, launchDrydock, type Role } from "./launch.ts";
import type { Environment } from "./process.ts";
import { createDatabase, type Services } from "./services.ts";

export type Fleet = Awaited<ReturnType<typeof createFleet>>;

/** An install of many processes, which share a database and nothing on disk. It starts with none. */
export async function createFleet(services: Services, options: DrydockOptions = {}) {
  const database = await createDatabase(services.databaseUrl);
  const shared = { DRYDOCK_DATABASE_URL: database.url, DRYDOCK_ADMIN_TOKEN: randomBytes(24).toString("hex") };
  const members: Drydock[] = [];

  return {
    databaseUrl: database.url,
    output: () => members.map((member) => `--- ${member.url}\n${member.output()}`).join("\n"),

    async add(role: Role, env: Environment = {}, own: Partial<Services> = {}): Promise<Drydock> {
      const settings = { ...options, role, env: { ...shared, ...options.env, ...env } };
      const member = await launchDrydock({ ...services, ...own }, settings);
      members.push(member);
      return member;
    },

    async close(): Promise<void> {
      const endings = await Promise.allSettled(members.map((member) => member.close()));
      await database.drop();
      for (const ending of endings) if (ending.status === "rejected") throw ending.reason;
    },
  };
}
