import { BookOpen } from "lucide-react";
import type { ContextFile } from "../../../protocol/events.ts";
import { Badge } from "../../ui/Badge.tsx";
import type { Tone } from "../../ui/Callout.tsx";
import { Fold } from "./Fold.tsx";

const KINDS: Record<ContextFile["kind"], string> = {
  instructions: "Instructions",
  skill: "Skill",
  notes: "Notes",
  mcp: "MCP server",
};

const STATES: Record<ContextFile["state"], [label: string, tone: Tone]> = {
  loaded: ["Loaded", "success"],
  offered: ["On request", "neutral"],
  cut: ["Cut", "warning"],
  skipped: ["Skipped", "warning"],
};

/** What the agent was given to read, and what was kept from it. */
export function Given({ seq, files }: { seq: number; files: ContextFile[] }) {
  const warnings = (["cut", "skipped"] as const).map((state) => {
    const { length } = files.filter((file) => file.state === state);
    return length > 0 && <Badge key={state} tone="warning">{`${length} ${state}`}</Badge>;
  });
  return (
    <Fold seq={seq} icon={BookOpen} label="Context" subject={files.map(({ name }) => name).join(", ")} aside={warnings}>
      <ul className="rows">
        {files.map(({ kind, name, state, detail }, index) => (
          <li key={index} className="cluster">
            <span className="muted">{KINDS[kind]}</span>
            <code>{name}</code>
            <Badge tone={STATES[state][1]}>{STATES[state][0]}</Badge>
            <span className="muted">{detail}</span>
          </li>
        ))}
      </ul>
    </Fold>
  );
}
