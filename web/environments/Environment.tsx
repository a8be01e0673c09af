import { useQuery } from "@tanstack/react-query";
import { FlaskConical } from "lucide-react";
import { useState } from "react";
import { client } from "../api/client.ts";
import { Action } from "../ui/Action.tsx";
import { Problem } from "../ui/Callout.tsx";
import { Field } from "../ui/Field.tsx";
import { repositoryName } from "../ui/format.ts";
import { Section } from "../ui/Section.tsx";
import { useTitle } from "../ui/title.ts";
import { Secrets } from "./Secrets.tsx";
import { SettingsForm } from "./SettingsForm.tsx";
import { savedQuery } from "./saved.ts";

export function Environment({ repo }: { repo: string }) {
  const { data: saved, error, refetch } = useQuery(savedQuery(repo));
  const [base, setBase] = useState("");
  useTitle(repositoryName(repo));

  return (
    <main className="page">
      <h1>{repo}</h1>
      <Problem error={error} retry={() => void refetch()} />
      {saved && (
        <>
          <Section
            title="Check"
            about="Prepares the repository with what is saved, and runs its tests offline. No model is called."
          >
            <div className="cluster field-row">
              <Field label="Base" placeholder="Default branch" value={base} onChange={setBase} />
              <Action
                primary
                call={() => client.call("checkEnvironment", { body: { repo, base: base.trim() || undefined } })}
              >
                <FlaskConical />
                Check environment
              </Action>
            </div>
          </Section>
          <Section
            title="Settings"
            about={
              <>
                Written as in <code>.drydock.yml</code>, and laid over that file. Drydock works out whatever neither
                names.
              </>
            }
          >
            <SettingsForm repo={repo} saved={saved.settings} />
          </Section>
          <Section
            title="Secrets"
            about="Only set-up gets them, as variables. The agent and the tests never do, and they cannot be read back."
          >
            <Secrets repo={repo} secrets={saved.secrets} />
          </Section>
        </>
      )}
    </main>
  );
}
