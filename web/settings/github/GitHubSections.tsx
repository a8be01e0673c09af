import type { Connections } from "../../../protocol/connections.ts";
import { ExternalLink } from "../../ui/ExternalLink.tsx";
import { Section } from "../../ui/Section.tsx";
import { FromEnvironment } from "../FromEnvironment.tsx";
import { AppForm } from "./AppForm.tsx";
import { Repositories } from "./Repositories.tsx";
import { Requests } from "./Requests.tsx";
import { TokenForm } from "./TokenForm.tsx";

export function GitHubSections({ connections: { github, githubApp, mention, label } }: { connections: Connections }) {
  const connected = github !== null || githubApp !== null;
  return (
    <>
      <Section
        title="GitHub"
        connected={connected}
        about="Results become pull requests. An App works under its own name, on only the repositories that you give it. A personal token works too."
      >
        {githubApp ? (
          <div className="cluster spread">
            <p>
              The App <strong>{githubApp.name}</strong> is connected.
            </p>
            <ExternalLink className="button" href={githubApp.installUrl}>
              Choose its repositories
            </ExternalLink>
          </div>
        ) : (
          <AppForm />
        )}
        {githubApp && (
          <details className="aside">
            <summary>Replace it with a new App</summary>
            <AppForm />
          </details>
        )}
        <details className="aside" open={github !== null}>
          <summary>{github ? "A personal token is set" : "Use a personal token"}</summary>
          {github?.source === "environment" ? <FromEnvironment variable="DRYDOCK_GITHUB_TOKEN" /> : <TokenForm />}
        </details>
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
