import { useQuery } from "@tanstack/react-query";
import { ChevronRight, FlaskConical } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { client } from "../api/client.ts";
import { Action } from "../ui/Action.tsx";
import { Problem } from "../ui/Callout.tsx";
import { Field } from "../ui/Field.tsx";
import { Section } from "../ui/Section.tsx";
import { HoldForReview } from "./HoldForReview.tsx";
import { Secrets } from "./Secrets.tsx";
import { SettingsForm } from "./SettingsForm.tsx";
import { Submodules } from "./Submodules.tsx";
import { savedQuery } from "./saved.ts";

export function Environment({ repo }: { repo: string }) {
  const { data: saved, error, refetch } = useQuery(savedQuery(repo));
  const [base, setBase] = useState("");

  return (
    <>
      <h2 className="cluster crumbs">
        <Link href="/settings/repositories">All repositories</Link>
        <ChevronRight />
        {repo}
      </h2>
      <Problem error={error} retry={refetch} />
      {saved && (
        <>
          <Submodules repo={repo} />
          <Section
            title="Publishing"
            about="A held result is tested and stored, but nothing is pushed until a person says so."
          >
            <HoldForReview repo={repo} />
          </Section>
          <Section
            title="Environment"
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
        </>
      )}
    </>
  );
}
