import type { Connections } from "../../../protocol/connections.ts";
import { ExternalLink } from "../../ui/ExternalLink.tsx";
import { FromEnvironment } from "../FromEnvironment.tsx";
import { AppForm } from "./AppForm.tsx";
import { TokenForm } from "./TokenForm.tsx";

/** The two ways to connect: an App, or a personal token. */
export function GitHubAccess({ connections: { github, githubApp } }: { connections: Connections }) {
  return (
    <>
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
    </>
  );
}
