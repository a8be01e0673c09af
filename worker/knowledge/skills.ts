import { z } from "zod";
import type { ContextFile } from "../../protocol/events.ts";
import { type Capability, defineTool, refusal } from "../run/tool.ts";
import { bestMatches, withinBytes } from "./ranking.ts";
import type { Skill, Skills } from "./skill-files.ts";

const MAX_LIST_BYTES = 8 << 10;
const SUGGESTIONS = 10;

const Request = z.object({ name: z.string() });

function line({ name, description }: Skill): string {
  return `- ${name}: ${description}`;
}

/** The prompt holds only each skill's name and description. The rest is loaded when the agent asks. */
export function skillsCapability({ usable, skipped }: Skills): Capability {
  if (!usable.length) return { files: skipped };
  const lines = withinBytes(usable.map(line), MAX_LIST_BYTES);
  const more = lines.length < usable.length ? ["To find more, give skill a few keywords."] : [];

  const tool = defineTool("skill", "Loads a skill. Do so when one fits.", Request, ({ name }) => {
    const skill = usable.find((one) => one.name.toLowerCase() === name.trim().toLowerCase());
    if (skill) return `# ${skill.path}\nPaths in it start from that folder.\n\n${skill.body}`;
    const close = bestMatches(name, usable, line);
    const suggested = (close.length ? close : usable).slice(0, SUGGESTIONS).map(line);
    throw refusal(`No skill has that name. Call it again with one of these, if any fits:\n${suggested.join("\n")}`);
  });
  const offered = usable.map(
    ({ name, path }): ContextFile => ({ kind: "skill", name, state: "offered", detail: path }),
  );
  return { guidance: ["# Skills", ...lines, ...more].join("\n"), tools: [tool], files: [...offered, ...skipped] };
}
