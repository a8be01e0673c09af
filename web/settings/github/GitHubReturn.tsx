import { useMutation } from "@tanstack/react-query";
import { useEffect } from "react";
import { Link } from "wouter";
import type { Connections } from "../../../protocol/connections.ts";
import { client, connectionsQuery, queries } from "../../api/client.ts";
import { Problem } from "../../ui/Callout.tsx";
import { useTitle } from "../../ui/title.ts";

/** Where GitHub sends the browser once it has made the App. */
export function GitHubReturn({ app }: { app: Connections["githubApp"] }) {
  const { mutate, error, isPending } = useMutation({
    mutationFn: (body: { code: string; state: string }) => client.call("finishGitHubApp", { body }),
    onSuccess: (connections) => queries.setQueryData(connectionsQuery.queryKey, connections),
  });
  useTitle("GitHub App");

  useEffect(() => {
    const { code, state = "" } = Object.fromEntries(new URLSearchParams(location.search));
    if (!code) return;
    // The code works once, so a reload must not find it.
    history.replaceState(null, "", location.pathname);
    mutate({ code, state });
  }, [mutate]);

  if (isPending || new URLSearchParams(location.search).has("code")) {
    return (
      <main className="centered">
        <h1>Connecting the App…</h1>
      </main>
    );
  }
  return (
    <main className="centered">
      {app && !error ? (
        <>
          <h1>{app.name} is ready</h1>
          <p className="muted">One step is left: choose on GitHub which repositories it may work on.</p>
          <a className="button primary" href={app.installUrl}>
            Install the App
          </a>
        </>
      ) : (
        <>
          <h1>The App was not connected</h1>
          <Problem error={error} />
        </>
      )}
      <Link href="/settings">Back to settings</Link>
    </main>
  );
}
