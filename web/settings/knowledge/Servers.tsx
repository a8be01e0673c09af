import "./knowledge.css";
import { useQuery } from "@tanstack/react-query";
import { Plug } from "lucide-react";
import { useState } from "react";
import type { McpServer } from "../../../protocol/api/knowledge.ts";
import { client } from "../../api/client.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Problem } from "../../ui/Callout.tsx";
import { Confirm } from "../../ui/Confirm.tsx";
import { Empty } from "../../ui/Empty.tsx";
import { named } from "../../ui/format.ts";
import { MoreMenu } from "../../ui/Menu.tsx";
import { AccessDialog } from "./AccessDialog.tsx";
import { GrantsDialog } from "./GrantsDialog.tsx";
import { refreshServers, serversQuery } from "./queries.ts";

type Open = { dialog: "access"; server?: McpServer } | { dialog: "grants" | "remove"; server: McpServer };

export function Servers() {
  const { data: servers, error, refetch } = useQuery(serversQuery);
  const [open, setOpen] = useState<Open>();
  const close = (): void => setOpen(undefined);

  return (
    <>
      <Problem error={error} retry={refetch} />
      {servers?.length === 0 && <Empty icon={Plug} title="No remote servers" />}
      {Boolean(servers?.length) && (
        <ul className="card rows">
          {servers?.map((server) => (
            <li key={server.name} className="knowledge-row stack">
              <div className="cluster">
                <strong>{server.name}</strong>
                <span className="muted grow">{server.origin}</span>
                <Badge tone={server.allowed.length ? "neutral" : "warning"}>
                  {server.allowed.length} of {server.offered.length} tools
                </Badge>
              </div>
              <div className="cluster">
                <span className="muted grow">
                  For {server.repos === "all" ? "all repositories" : named(server.repos) || "no repository yet"}
                </span>
                <button type="button" className="button" onClick={() => setOpen({ dialog: "grants", server })}>
                  Tools and repositories
                </button>
                <MoreMenu
                  label={`More for ${server.name}`}
                  items={[
                    { label: "Reconnect", run: () => setOpen({ dialog: "access", server }) },
                    { label: "Remove", danger: true, run: () => setOpen({ dialog: "remove", server }) },
                  ]}
                />
              </div>
            </li>
          ))}
        </ul>
      )}
      <div>
        <button type="button" className="button" disabled={!servers} onClick={() => setOpen({ dialog: "access" })}>
          Add server
        </button>
      </div>

      {open?.dialog === "access" && (
        <AccessDialog
          server={open.server}
          taken={servers?.map(({ name }) => name) ?? []}
          onSaved={(server) => setOpen({ dialog: "grants", server })}
          onClose={close}
        />
      )}
      {open?.dialog === "grants" && <GrantsDialog server={open.server} onClose={close} />}
      {open?.dialog === "remove" && (
        <Confirm
          title={`Remove ${open.server.name}?`}
          verb="Remove"
          danger
          call={() => client.call("deleteMcpServer", { params: { name: open.server.name } }).then(refreshServers)}
          onClose={close}
        >
          Its address and token are deleted, and agents can no longer call it.
        </Confirm>
      )}
    </>
  );
}
