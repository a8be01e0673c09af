import "./notifications.css";
import { useQuery } from "@tanstack/react-query";
import { Bell } from "lucide-react";
import { useState } from "react";
import type { Destination } from "../../../protocol/api/notifications.ts";
import { Callout, Problem } from "../../ui/Callout.tsx";
import { Copyable } from "../../ui/Copyable.tsx";
import { Empty } from "../../ui/Empty.tsx";
import { Section } from "../../ui/Section.tsx";
import { DestinationDialog } from "./DestinationDialog.tsx";
import { DestinationRow } from "./DestinationRow.tsx";
import { destinationsQuery } from "./destinations.ts";

export default function NotificationSettings() {
  const { data: destinations, error, refetch } = useQuery(destinationsQuery);
  const [dialog, setDialog] = useState<{ editing?: Destination }>();
  const [saved, setSaved] = useState<Destination>();

  return (
    <Section
      title="Destinations"
      about="Chats and webhooks that hear when a task is ready, fails or needs you. Whoever reads one sees the task's title, and its question, error or summary."
    >
      <Problem error={error} retry={refetch} />
      {saved?.signingSecret && (
        <Callout tone="success">
          <p>Requests to {saved.name} are signed with this secret. Copy it now, since it is not shown again.</p>
          <Copyable name="secret" text={saved.signingSecret} />
        </Callout>
      )}
      {destinations?.length === 0 && (
        <div className="card">
          <Empty icon={Bell} title="Nobody is notified yet">
            Add Slack, Discord, Feishu or any webhook.
          </Empty>
        </div>
      )}
      {destinations && destinations.length > 0 && (
        <ul className="card rows">
          {destinations.map((one) => (
            <DestinationRow key={one.id} destination={one} onEdit={() => setDialog({ editing: one })} />
          ))}
        </ul>
      )}
      <div>
        <button type="button" className="button primary" onClick={() => setDialog({})}>
          Add a destination
        </button>
      </div>
      {dialog && (
        <DestinationDialog
          {...dialog}
          onClose={() => setDialog(undefined)}
          onSaved={(destination) => {
            setSaved(destination);
            setDialog(undefined);
          }}
        />
      )}
    </Section>
  );
}
