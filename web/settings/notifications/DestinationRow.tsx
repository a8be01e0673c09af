import { useMutation } from "@tanstack/react-query";
import { Ellipsis, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import type { Destination } from "../../../protocol/api/notifications.ts";
import { client } from "../../api/client.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Callout, Problem } from "../../ui/Callout.tsx";
import { Confirm } from "../../ui/Confirm.tsx";
import { moment, repositoryName } from "../../ui/format.ts";
import { Menu } from "../../ui/Menu.tsx";
import { OCCASIONS, reloadDestinations, SERVICES } from "./destinations.ts";

export function DestinationRow({ destination, onEdit }: { destination: Destination; onEdit: () => void }) {
  const { id, name, service, host, statuses, repos, quietHours, pending, lastDelivery } = destination;
  const [removing, setRemoving] = useState(false);
  const test = useMutation({
    mutationFn: () => client.call("testDestination", { params: { id } }),
    onSuccess: reloadDestinations,
  });
  const occasions = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(statuses.map((one) => OCCASIONS[one]));

  return (
    <li className="stack">
      <div className="cluster">
        <div className="grow">
          <div className="cluster">
            <strong>{name}</strong>
            <Badge title={host}>{SERVICES[service].title}</Badge>
            {pending > 0 && <Badge tone="warning">{pending} to send</Badge>}
          </div>
          <p className="muted">
            When a task {occasions}, in {repos.map(repositoryName).join(", ") || "any repository"}.
            {quietHours && ` Quiet from ${quietHours.from} until ${quietHours.until}, ${quietHours.timeZone}.`}
          </p>
          <p className="muted" role="status">
            {lastDelivery
              ? `${lastDelivery.error ? "Tried" : "Delivered"} ${moment(lastDelivery.at)}`
              : "Nothing sent yet"}
          </p>
        </div>
        <button type="button" className="button" disabled={test.isPending} onClick={() => test.mutate()}>
          {test.isPending ? "Sending…" : "Send a test"}
        </button>
        <Menu
          align="end"
          items={[
            { label: "Edit", icon: Pencil, run: onEdit },
            { label: "Remove", icon: Trash2, danger: true, run: () => setRemoving(true) },
          ]}
        >
          <button type="button" className="button quiet icon" aria-label={`Change ${name}`}>
            <Ellipsis />
          </button>
        </Menu>
      </div>
      {lastDelivery?.error && <Callout tone="danger">{lastDelivery.error}</Callout>}
      <Problem error={test.error} />
      {removing && (
        <Confirm
          title={`Remove ${name}?`}
          verb="Remove"
          danger
          call={() => client.call("removeDestination", { params: { id } }).then(reloadDestinations)}
          onClose={() => setRemoving(false)}
        >
          Its URL is deleted, with anything that it was still to be sent.
        </Confirm>
      )}
    </li>
  );
}
