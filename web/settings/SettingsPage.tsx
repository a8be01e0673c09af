import "./settings.css";
import type { ReactNode } from "react";
import type { Connections } from "../../protocol/connections.ts";
import { useSignOut } from "../app/session.ts";
import { Problem } from "../ui/Callout.tsx";
import { useTitle } from "../ui/title.ts";
import { GitHubForm } from "./GitHubForm.tsx";
import { ModelForm } from "./ModelForm.tsx";

export function SettingsPage({ connections: { model, github } }: { connections: Connections }) {
  const signOut = useSignOut();
  useTitle("Settings");
  return (
    <main className="page">
      <h1>Settings</h1>

      <Section title="Model" connected={model !== null} about="The key stays on the server, outside every container.">
        {model?.source === "environment" ? (
          <>
            <p>
              <code>{model.model}</code>
              {model.baseUrl && <span className="muted"> at {model.baseUrl}</span>}
            </p>
            <FromEnvironment variable="DRYDOCK_MODEL" />
          </>
        ) : (
          <ModelForm current={model} />
        )}
      </Section>

      <Section title="GitHub" connected={github !== null} about="With a token, results become pull requests.">
        {github?.source === "environment" ? <FromEnvironment variable="DRYDOCK_GITHUB_TOKEN" /> : <GitHubForm />}
      </Section>

      <Section title="This browser" about="Tasks keep running after you sign out.">
        <Problem error={signOut.error} />
        <div>
          <button type="button" className="button" onClick={() => signOut.mutate()}>
            Sign out
          </button>
        </div>
      </Section>
    </main>
  );
}

interface SectionProps {
  title: string;
  about: string;
  connected?: boolean;
  children: ReactNode;
}

function Section({ title, about, connected, children }: SectionProps) {
  return (
    <section className="setting" aria-label={title}>
      <div>
        <div className="cluster">
          <h2>{title}</h2>
          {connected !== undefined && (
            <span className="badge" data-tone={connected ? "success" : "neutral"}>
              {connected ? "Connected" : "Not connected"}
            </span>
          )}
        </div>
        <p className="muted">{about}</p>
      </div>
      <div className="stack">{children}</div>
    </section>
  );
}

function FromEnvironment({ variable }: { variable: string }) {
  return (
    <p className="muted">
      Set by the server's environment. To change it, set <code>{variable}</code> and start Drydock again.
    </p>
  );
}
