import { useMutation, useQuery } from "@tanstack/react-query";
import { History } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import type { Automation } from "../../protocol/api/automations.ts";
import { client } from "../api/client.ts";
import { useMe } from "../app/session.ts";
import { Callout, Problem } from "../ui/Callout.tsx";
import { Confirm } from "../ui/Confirm.tsx";
import { Copyable } from "../ui/Copyable.tsx";
import { Empty } from "../ui/Empty.tsx";
import { moment, named } from "../ui/format.ts";
import { MoreMenu } from "../ui/Menu.tsx";
import { Page } from "../ui/Page.tsx";
import { AutomationDialog } from "./AutomationDialog.tsx";
import { Batches } from "./Batches.tsx";
import { EnabledSwitch } from "./EnabledSwitch.tsx";
import { automationQuery, refreshed } from "./queries.ts";
import { SecretDialog } from "./SecretDialog.tsx";
import { triggersOf } from "./triggers.ts";

export function AutomationPage({ id }: { id: string }) {
  const { data: automation, error, refetch } = useQuery(automationQuery(id));
  if (!automation)
    return (
      <Page title="Automation">
        <Problem error={error} retry={refetch} />
      </Page>
    );

  const { definition, owner, nextAt, webhookPath, stoppedBecause } = automation;
  const facts = Object.entries({
    Repositories: named(definition.repos),
    "Next run": nextAt && moment(nextAt),
    Webhook: webhookPath && <Copyable name="address" text={location.origin + webhookPath} />,
    "Runs as": owner,
    [definition.heartbeat ? "Checklist" : "Prompt"]: definition.prompt,
  });
  return (
    <Page title={definition.name} about={triggersOf(automation)} actions={<Actions automation={automation} />}>
      {stoppedBecause && <Callout tone="warning">{stoppedBecause}</Callout>}
      <dl className="card padded automation-facts">
        {facts.flatMap(([term, value]) =>
          value ? [<dt key={term}>{term}</dt>, <dd key={`${term}:`}>{value}</dd>] : [],
        )}
      </dl>
      <section className="stack" aria-label="Runs">
        <h2>Runs</h2>
        <Batches automation={id}>
          <Empty icon={History} title="It has not run yet" />
        </Batches>
      </section>
    </Page>
  );
}

function Actions({ automation }: { automation: Automation }) {
  const { canWrite } = useMe();
  const [, navigate] = useLocation();
  const [open, setOpen] = useState<"edit" | "renew" | "delete">();
  const [withSecret, setWithSecret] = useState<Automation>();
  const params = { automationId: automation.id };
  const close = (): void => setOpen(undefined);
  const run = useMutation({
    mutationFn: () => refreshed(client.call("runAutomation", { params })),
    onSuccess: ({ id }) => navigate(`/batches/${id}`),
  });

  function saved(result: Automation): void {
    close();
    if (result.secret) setWithSecret(result);
  }

  if (!canWrite) return <EnabledSwitch automation={automation} />;
  return (
    <div className="cluster">
      <EnabledSwitch automation={automation} />
      <button type="button" className="button" onClick={() => setOpen("edit")}>
        Edit
      </button>
      <button type="button" className="button primary" disabled={run.isPending} onClick={() => run.mutate()}>
        Run now
      </button>
      <MoreMenu
        items={[
          automation.definition.webhook && { label: "Renew the secret", run: () => setOpen("renew") },
          { label: "Delete", danger: true, run: () => setOpen("delete") },
        ]}
      />
      <Problem error={run.error} />

      {open === "edit" && <AutomationDialog automation={automation} onSaved={saved} onClose={close} />}
      {open === "renew" && (
        <Confirm
          title="Renew the secret?"
          verb="Renew"
          call={() => client.call("renewAutomationSecret", { params }).then(saved)}
          onClose={close}
        >
          Requests that are signed with the old one are refused from now on.
        </Confirm>
      )}
      {open === "delete" && (
        <Confirm
          title="Delete this automation?"
          verb="Delete"
          danger
          call={() => client.call("deleteAutomation", { params }).then(() => navigate("/automations"))}
          onClose={close}
        >
          Its history goes too. The tasks that it started stay.
        </Confirm>
      )}
      {withSecret && <SecretDialog automation={withSecret} onClose={() => setWithSecret(undefined)} />}
    </div>
  );
}
