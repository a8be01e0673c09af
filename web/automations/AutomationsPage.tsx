import "./automations.css";
import { useQuery } from "@tanstack/react-query";
import { CalendarClock, Layers, Plus } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import type { Automation } from "../../protocol/api/automations.ts";
import { useMe } from "../app/session.ts";
import { Badge } from "../ui/Badge.tsx";
import { Problem } from "../ui/Callout.tsx";
import { Empty } from "../ui/Empty.tsx";
import { moment, repositoryName } from "../ui/format.ts";
import { Page } from "../ui/Page.tsx";
import { useSearch } from "../ui/search.tsx";
import { AutomationDialog } from "./AutomationDialog.tsx";
import { AutomationPage } from "./AutomationPage.tsx";
import { Batches } from "./Batches.tsx";
import { EnabledSwitch } from "./EnabledSwitch.tsx";
import { automationsQuery } from "./queries.ts";
import { SecretDialog } from "./SecretDialog.tsx";
import { triggersOf } from "./triggers.ts";

/** More would bury the batches below them. */
const AT_FIRST = 10;

export default function AutomationsPage({ id }: { id?: string }) {
  return id ? <AutomationPage key={id} id={id} /> : <Overview />;
}

function Overview() {
  const { canWrite } = useMe();
  const [, navigate] = useLocation();
  const { data: automations, error, refetch } = useQuery(automationsQuery);
  const [adding, setAdding] = useState(false);
  const [withSecret, setWithSecret] = useState<Automation>();
  const open = ({ id }: Automation): void => navigate(`/automations/${id}`);

  function saved(automation: Automation): void {
    setAdding(false);
    if (automation.secret) setWithSecret(automation);
    else open(automation);
  }

  const add = canWrite && (
    <button type="button" className="button primary" onClick={() => setAdding(true)}>
      <Plus />
      New automation
    </button>
  );
  return (
    <Page title="Automations" about="Saved tasks that start on a schedule, or by a webhook." actions={add}>
      <Problem error={error} retry={refetch} />
      {automations?.length === 0 && (
        <Empty icon={CalendarClock} title="No automations">
          Have dependencies updated each week, or a checklist worked through each night.
        </Empty>
      )}
      {automations && automations.length > 0 && <List automations={automations} />}
      <section className="stack" aria-label="Batches">
        <h2>Batches</h2>
        <Batches>
          <Empty icon={Layers} title="No batches">
            To run one prompt in many repositories, write it under Tasks and choose Many repositories.
          </Empty>
        </Batches>
      </section>
      {adding && <AutomationDialog onSaved={saved} onClose={() => setAdding(false)} />}
      {withSecret && <SecretDialog automation={withSecret} onClose={() => open(withSecret)} />}
    </Page>
  );
}

function List({ automations }: { automations: Automation[] }) {
  const [isWhole, setWhole] = useState(false);
  const textOf = ({ owner, definition: { name, repos } }: Automation) => `${name} ${owner} ${repos}`;
  const { field, found } = useSearch("automations", automations, textOf);
  // Those that need a person are never among the hidden.
  const isShown = ({ stoppedBecause, lastFailure }: Automation, place: number) =>
    place < AT_FIRST || stoppedBecause || lastFailure;
  const shown = isWhole ? found : found.filter(isShown);
  return (
    <div className="stack">
      {field}
      {shown.length > 0 && (
        <ul className="card rows">
          {shown.map((automation) => (
            <Row key={automation.id} automation={automation} />
          ))}
        </ul>
      )}
      {shown.length < found.length && (
        <button type="button" className="button" onClick={() => setWhole(true)}>
          Show all {found.length}
        </button>
      )}
    </div>
  );
}

function Row({ automation }: { automation: Automation }) {
  const { id, definition, nextAt, owner, stoppedBecause, lastFailure } = automation;
  const { name, repos, heartbeat } = definition;
  const where = repos.length === 1 ? repositoryName(repos[0] ?? "") : `${repos.length} repositories`;
  return (
    <li className="cluster automation-row">
      <div className="grow">
        <Link href={`/automations/${id}`}>{name}</Link> {heartbeat && <Badge>Heartbeat</Badge>}{" "}
        {lastFailure && <Badge tone="danger">Could not start</Badge>}
        <p className="muted">{stoppedBecause ?? lastFailure ?? `${where} · ${triggersOf(automation)} · ${owner}`}</p>
      </div>
      {nextAt && <span className="muted">Next {moment(nextAt)}</span>}
      <EnabledSwitch automation={automation} />
    </li>
  );
}
