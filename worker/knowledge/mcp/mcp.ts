import { accessOf } from "../../../core/knowledge/servers.ts";
import type { ContextFile } from "../../../protocol/events.ts";
import type { Prepared } from "../../prepare/prepare.ts";
import type { Capability } from "../../run/tool.ts";
import type { Channel } from "../../sandbox/channel.ts";
import type { LocalServers } from "./local-servers.ts";
import { Server } from "./server.ts";
import { serverTools } from "./tools.ts";

/** Anyone can write what these runs read, and their answer is posted where that person sees it. */
const OPEN_TO_OUTSIDERS = ["review", "triage"];

/** The admins' remote servers and the repository's local ones. None is started before the agent asks for it. */
export async function mcpCapability(
  { worker: { core }, job, repository }: Prepared,
  local: LocalServers,
  channel: Channel | Promise<Channel>,
): Promise<Capability> {
  const remote = await core.db.mcpServer.findMany({
    where: { OR: [{ everywhere: true }, { repositoryIds: { has: repository.id } }] },
    orderBy: { name: "asc" },
  });
  const servers: Server[] = [];
  const files = [...local.skipped];
  const list = (name: string, state: ContextFile["state"], detail: string): unknown =>
    files.push({ kind: "mcp", name, state, detail });

  for (const row of remote) {
    const { name, allowed } = row;
    if (OPEN_TO_OUTSIDERS.includes(job.run.mode)) list(name, "skipped", "Reviews and triage get no remote servers.");
    else if (!allowed.length) list(name, "skipped", "None of its tools is allowed.");
    else {
      const connect = async (signal: AbortSignal) =>
        (await import("../../../core/knowledge/mcp-client.ts")).connectRemote(accessOf(core, row), signal);
      servers.push(new Server(name, connect, (tool) => allowed.includes(tool)));
      list(name, "offered", "Remote");
    }
  }
  for (const { name, script } of local.usable) {
    if (servers.some((server) => server.name === name)) list(name, "skipped", "A remote server has this name.");
    else {
      const connect = async (signal: AbortSignal) =>
        (await import("./sandbox-transport.ts")).connectLocal(await channel, script, signal);
      servers.push(new Server(name, connect));
      list(name, "offered", "In the sandbox");
    }
  }

  return {
    files,
    tools: servers.length ? serverTools(servers, (text) => job.journal.notice("warning", text)) : [],
    close: async () => void (await Promise.all(servers.map((server) => server.close()))),
  };
}
