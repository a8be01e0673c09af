import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { connectionsQuery } from "../../api/client.ts";
import { Section } from "../../ui/Section.tsx";
import { GitHubAccess } from "./GitHubAccess.tsx";
import { GitHubReturn } from "./GitHubReturn.tsx";
import { Repositories } from "./Repositories.tsx";
import { Requests } from "./Requests.tsx";

export default function GitHubSettings() {
  const { data: connections } = useQuery(connectionsQuery);
  const [returning, setReturning] = useState(() => new URLSearchParams(location.search).has("code"));
  if (!connections) return null;
  const { github, githubApp, mention, label } = connections;
  if (returning) return <GitHubReturn app={githubApp} onDone={() => setReturning(false)} />;

  const connected = github !== null || githubApp !== null;
  return (
    <>
      <Section
        title="GitHub"
        connected={connected}
        about="Results become pull requests. An App works under its own name, on only the repositories that you give it. A personal token works too."
      >
        <GitHubAccess connections={connections} />
      </Section>

      {connected && (
        <>
          <Section
            title="Repositories"
            about={
              <>
                Where mentions are on, anyone with write access can write <code>@{mention} fix this</code> in an issue
                or pull request, or add the label <code>{label}</code>. <code>@{mention} help</code> lists the rest.
              </>
            }
          >
            <Repositories />
          </Section>
          <Section title="Latest requests" about="What was asked on GitHub, and what came of it.">
            <Requests />
          </Section>
        </>
      )}
    </>
  );
}
