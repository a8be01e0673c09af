import { useMutation } from "@tanstack/react-query";
import type { Destination } from "../../../protocol/api/notifications.ts";
import { client } from "../../api/client.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Callout } from "../../ui/Callout.tsx";
import { moment, named, repositoryName } from "../../ui/format.ts";
import { ConnectionRow } from "../ConnectionRow.tsx";
import { OCCASIONS, reloadDestinations, SERVICES } from "./destinations.ts";

export function DestinationRow({ destination, onEdit }: { destination: Destination; onEdit: () => void }) {
  const { id, name, service, host, statuses, repos, quietHours, pending, lastDelivery } = destination;
  const test = useMutation({
    mutationFn: () => client.call("testDestination", { params: { id } }),
    onSuccess: reloadDestinations,
  });
  const occasions = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(statuses.map((one) => OCCASIONS[one]));

  return (
    <ConnectionRow
      name={name}
      badges={
        <>
          <Badge title={host}>{SERVICES[service].title}</Badge>
          {pending > 0 && <Badge tone="warning">{pending} to send</Badge>}
        </>
      }
      about={
        <>
          <p>
            When a task {occasions}, in {named(repos.map(repositoryName)) || "any repository"}.
            {quietHours && ` Quiet from ${quietHours.from} until ${quietHours.until}, ${quietHours.timeZone}.`}
          </p>
          <p role="status">
            {lastDelivery
              ? `${lastDelivery.error ? "Tried" : "Delivered"} ${moment(lastDelivery.at)}`
              : "Nothing sent yet"}
          </p>
        </>
      }
      trial={{ ...test, verb: "Send a test", busy: "Sending…" }}
      changes={{
        edit: onEdit,
        remove: () => client.call("removeDestination", { params: { id } }).then(reloadDestinations),
        loss: "Its URL is deleted, with anything that it was still to be sent.",
      }}
    >
      {lastDelivery?.error && <Callout tone="danger">{lastDelivery.error}</Callout>}
    </ConnectionRow>
  );
}
