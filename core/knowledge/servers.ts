// The remote MCP servers that admins add. Their addresses and tokens are sealed, and never shown again.
import { McpAccess, type McpServer, type McpServerChange } from "../../protocol/api/knowledge.ts";
import type { Core } from "../core.ts";
import type { Row } from "../database/client.ts";
import { Failure, messageOf } from "../failure.ts";
import { repositoryNames } from "../names.ts";
import type { Actor } from "../people/actor.ts";
import { findRepository } from "../tasks/repositories.ts";
import type { Tool } from "./mcp-client.ts";

const MAX_SERVERS = 50;

export function accessOf({ vault }: Core, { sealedAccess }: Row.McpServer): McpAccess {
  return McpAccess.parse(JSON.parse(vault.unseal(sealedAccess)));
}

export async function listServers(core: Core): Promise<McpServer[]> {
  const rows = await core.db.mcpServer.findMany({ orderBy: { name: "asc" } });
  return Promise.all(rows.map((row) => describe(core, row)));
}

export async function saveServer(core: Core, actor: Actor, name: string, change: McpServerChange): Promise<McpServer> {
  const { db, vault } = core;
  const { access, repos } = change;
  const known = await db.mcpServer.findUnique({ where: { name } });
  if (!known && (await db.mcpServer.count()) >= MAX_SERVERS) {
    throw new Failure("conflict", `There are ${MAX_SERVERS} servers already. Remove one first.`);
  }
  const named =
    repos === "all" ? [] : await Promise.all(repos.map((repo) => findRepository(core, actor, repo, "write")));

  const tools = access ? await toolsAt(access) : [];
  const reached = access
    ? {
        origin: new URL(access.url).origin,
        sealedAccess: vault.seal(JSON.stringify(access)),
        offered: namesOf(tools),
      }
    : known;
  if (!reached) throw new Failure("bad_request", "A new server needs `access`, with its URL.");
  const allowed = change.allowed ?? known?.allowed ?? namesOf(tools.filter((tool) => tool.annotations?.readOnlyHint));
  const data = {
    ...reached,
    name,
    everywhere: repos === "all",
    repositoryIds: [...new Set(named.map(({ id }) => id))],
    allowed: reached.offered.filter((tool) => allowed.includes(tool)),
  };
  const unknown = change.allowed?.find((tool) => !reached.offered.includes(tool));
  if (unknown !== undefined) throw new Failure("bad_request", `The server has no tool ${JSON.stringify(unknown)}.`);
  return describe(core, await db.mcpServer.upsert({ where: { name }, create: data, update: data }));
}

export async function refreshServer(core: Core, name: string): Promise<McpServer> {
  const known = await core.db.mcpServer.findUnique({ where: { name } });
  const offered = known && namesOf(await toolsAt(accessOf(core, known)));
  const [row] = offered ? await core.db.mcpServer.updateManyAndReturn({ where: { name }, data: { offered } }) : [];
  if (!row) throw new Failure("not_found", `There is no MCP server ${name}.`);
  return describe(core, row);
}

async function toolsAt(access: McpAccess): Promise<Tool[]> {
  const { connectRemote } = await import("./mcp-client.ts");
  const { tools, close } = await connectRemote(access).catch((error: unknown) => {
    throw new Failure(
      "mcp_unreachable",
      `The server could not be used. Check its address and token, and that it speaks streamable HTTP. ${messageOf(error)}`,
    );
  });
  await close();
  return tools;
}

function namesOf(tools: Tool[]): string[] {
  return [...new Set(tools.map(({ name }) => name))];
}

async function describe({ db }: Core, row: Row.McpServer): Promise<McpServer> {
  const { name, origin, offered, allowed } = row;
  const repos = row.everywhere ? "all" : [...(await repositoryNames(db, row.repositoryIds)).values()].sort();
  return { name, origin, repos, offered, allowed: allowed.filter((tool) => offered.includes(tool)) };
}
