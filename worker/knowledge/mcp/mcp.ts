import type { Row } from "../../../core/database/client.ts";
import { accessOf } from "../../../core/knowledge/servers.ts";
import { keepsChanges } from "../../../core/tasks/modes.ts";
import type { RunRow } from "../../jobs/held-job.ts";
import type { Prepared } from "../../prepare/prepare.ts";
import type { Capability } from "../../run/tool.ts";
import type { Channel } from "../../sandbox/channel.ts";
import type { LocalServers } from "./local-servers.ts";
import { Server } from "./server.ts";
import { serverTools } from "./tools.ts";

/** An outsider who writes what the agent reads, and sees what it answers, could use a server through it. */
function hearsOutsiders({ mode, task }: RunRow): boolean {
  return mode === "review" || mode === "triage" || task.readOutsider;
}

/** The admins' remote servers and the repository's local ones. None is started before the agent asks for it. */
export async function mcpCapability(
  prepared: Prepared,
  local: LocalServers,
  channel: Channel | Promise<Channel>,
): Promise<Capability> {
  const { job } = prepared;
  const servers: Server[] = [];
  const files = [...local.skipped];
  const skip = (name: string, detail: string): void => void files.push({ kind: "mcp", name, state: "skipped", detail });
  const offer = (server: Server): void => {
    servers.push(server);
    const detail = server.place === "remote" ? "Remote" : "In the sandbox";
    files.push({ kind: "mcp", name: server.name, state: "offered", detail });
  };

  for (const row of await granted(prepared)) {
    if (hearsOutsiders(job.run)) skip(row.name, "The task reads text from outsiders, so it gets no remote server.");
    else if (!row.allowed.length) skip(row.name, "None of its tools is allowed.");
    else offer(remoteServer(prepared, row));
  }
  for (const { name, script } of local.usable) {
    if (servers.some((server) => server.name === name)) skip(name, "A remote server has this name.");
    else offer(localServer(name, script, channel));
  }

  return {
    files,
    tools: servers.length ? serverTools(servers, job.journal) : [],
    close: async () => void (await Promise.all(servers.map((server) => server.close()))),
  };
}

function granted({ worker, repository }: Prepared, name?: string): Promise<Row.McpServer[]> {
  return worker.core.db.mcpServer.findMany({
    where: { name, OR: [{ everywhere: true }, { repositoryIds: { has: repository.id } }] },
    orderBy: { name: "asc" },
  });
}

function remoteServer(prepared: Prepared, row: Row.McpServer): Server {
  const { worker, job } = prepared;
  return new Server(
    row.name,
    "remote",
    async (signal) => {
      const { connectRemote } = await import("../../../core/knowledge/mcp-client.ts");
      return connectRemote(accessOf(worker.core, row), signal);
    },
    // Asked each time, so that what an admin takes away is gone for running tasks too.
    async (tools) => {
      const [[now], task] = await Promise.all([
        granted(prepared, row.name),
        worker.core.db.task.findUniqueOrThrow({ where: { id: job.run.taskId }, select: { readOutsider: true } }),
      ]);
      if (task.readOutsider) return [];
      const mayWrite = keepsChanges(job.run.mode);
      return tools.filter(
        ({ name, annotations }) => now?.allowed.includes(name) && (mayWrite || annotations?.readOnlyHint),
      );
    },
  );
}

function localServer(name: string, script: string, channel: Channel | Promise<Channel>): Server {
  return new Server(name, "sandbox", async (signal) => {
    const { connectLocal } = await import("./sandbox-transport.ts");
    return connectLocal(await channel, script, signal);
  });
}
