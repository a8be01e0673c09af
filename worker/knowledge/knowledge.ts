import type { Prepared } from "../prepare/prepare.ts";
import type { Capability } from "../run/tool.ts";
import type { Channel } from "../sandbox/channel.ts";
import { instructionsCapability } from "./instructions.ts";
import { readLibrary } from "./library.ts";
import { mcpCapability } from "./mcp/mcp.ts";
import { notesCapability } from "./notes.ts";
import { skillsCapability } from "./skills.ts";

/** What an agent is told about its repository, and can look up. The channel is first used when a tool needs it. */
export async function knowledgeFor(prepared: Prepared, channel: Channel | Promise<Channel>): Promise<Capability> {
  const { job, repository, commits } = prepared;
  const library = readLibrary(repository.mirror, commits.trustedCommit);
  const [{ instructions, skills }, mcp, notes] = await Promise.all([
    library,
    library.then(({ servers }) => mcpCapability(prepared, servers, channel)),
    notesCapability(prepared),
  ]);
  const rules = instructionsCapability(instructions, (files) => job.journal.event({ type: "context", files }));
  // Notes change most often, so they come last in the prompt.
  const parts = [rules, skillsCapability(skills), mcp, notes];
  return {
    guidance: parts.flatMap(({ guidance }) => guidance || []).join("\n\n"),
    tools: parts.flatMap(({ tools = [] }) => tools),
    files: parts.flatMap(({ files = [] }) => files),
    annotate: rules.annotate,
    close: mcp.close,
  };
}
