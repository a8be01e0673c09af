import { useMutation } from "@tanstack/react-query";
import { useEffect } from "react";
import type { Connections } from "../../../protocol/connections.ts";
import { client, connectionsQuery, queries } from "../../api/client.ts";
import { Problem } from "../../ui/Callout.tsx";

/** Where GitHub sends the browser once it has made the App. */
export function GitHubReturn({ app, onDone }: { app: Connections["githubApp"]; onDone: () => void }) {
  const { mutate, error, isPending } = useMutation({
    mutationFn: (body: { code: string; state: string }) => client.call("finishGitHubApp", { body }),
    onSuccess: (connections) => queries.setQueryData(connectionsQuery.queryKey, connections),
  });

  useEffect(() => {
    const { code, state = "" } = Object.fromEntries(new URLSearchParams(location.search));
    if (!code) return;
    // The code works once, so a reload must not find it.
    history.replaceState(null, "", location.pathname);
    mutate({ code, state });
  }, [mutate]);

  if (isPending || new URLSearchParams(location.search).has("code")) {
    return (
      <div className="centered">
        <h2>Connecting the App…</h2>
      </div>
    );
  }
  return (
    <div className="centered">
      {app && !error ? (
        <>
          <h2>{app.name} is ready</h2>
          <p className="muted">One step is left: choose on GitHub which repositories it may work on.</p>
          <a className="button primary" href={app.installUrl}>
            Install the App
          </a>
        </>
      ) : (
        <>
          <h2>The App was not connected</h2>
          <Problem error={error} />
        </>
      )}
      <button type="button" className="button quiet" onClick={onDone}>
        Back to settings
      </button>
    </div>
  );
}
