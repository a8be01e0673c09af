import { useMe } from "../../app/session.ts";
import { Section } from "../../ui/Section.tsx";
import { Notes } from "./Notes.tsx";
import { Servers } from "./Servers.tsx";

export default function KnowledgeSettings() {
  const { isAdmin } = useMe();
  return (
    <>
      <Section
        title="Notes"
        about="What tasks remember about a repository. Agents propose notes, and later tasks get those that a person accepts."
      >
        <Notes />
      </Section>
      {isAdmin && (
        <Section
          title="MCP servers"
          about={
            <>
              Remote tools, which Drydock calls for the agent. Local servers go in a repository's <code>.mcp.json</code>
              .
            </>
          }
        >
          <Servers />
        </Section>
      )}
    </>
  );
}
