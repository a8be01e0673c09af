import type { Connections } from "../../protocol/connections.ts";
import { useSignOut } from "../app/session.ts";
import { Problem } from "../ui/Callout.tsx";
import { Section } from "../ui/Section.tsx";
import { useTitle } from "../ui/title.ts";
import { FromEnvironment } from "./FromEnvironment.tsx";
import { GitHubSections } from "./github/GitHubSections.tsx";
import { ModelForm } from "./ModelForm.tsx";

export function SettingsPage({ connections }: { connections: Connections }) {
  const { model } = connections;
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

      <GitHubSections connections={connections} />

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
