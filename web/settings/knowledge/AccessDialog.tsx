import { useState } from "react";
import type { McpServer } from "../../../protocol/api/knowledge.ts";
import { client } from "../../api/client.ts";
import { Field } from "../../ui/Field.tsx";
import { FormDialog } from "../../ui/FormDialog.tsx";
import { refreshServers } from "./queries.ts";

interface Props {
  /** Left out for a new one. */
  server?: McpServer;
  taken: string[];
  onSaved: (server: McpServer) => void;
  onClose: () => void;
}

/** Asks where a server is and how to get in. A new one is for no repository until the next step says which. */
export function AccessDialog({ server, taken, onSaved, onClose }: Props) {
  const [form, setForm] = useState({ name: server?.name ?? "", url: "", token: "", header: "" });
  const bind = (key: keyof typeof form) => ({
    value: form[key],
    onChange: (value: string) => setForm({ ...form, [key]: value }),
  });

  async function save(): Promise<void> {
    const { name: typed, ...access } = form;
    const name = typed.trim();
    if (!server && taken.includes(name)) throw new Error(`There is a server ${name} already. Choose another name.`);
    const saved = await client.call("saveMcpServer", {
      params: { name },
      body: { access, repos: server?.repos ?? [] },
    });
    await refreshServers();
    onSaved(saved);
  }

  return (
    <FormDialog
      title={server ? `Reconnect ${server.name}` : "Add an MCP server"}
      about="The address and the token are stored encrypted, and no sandbox sees them."
      verb="Connect"
      busy="Connecting…"
      call={save}
      onClose={onClose}
    >
      {!server && (
        <Field label="Name" placeholder="tickets" hint="Agents know it by this." required {...bind("name")} />
      )}
      <Field
        label="Address"
        type="url"
        placeholder={`${server?.origin ?? "https://example.com"}/mcp`}
        required
        {...bind("url")}
      />
      <Field label="Token" type="password" autoComplete="new-password" hint="If it needs one." {...bind("token")} />
      <Field label="Header" placeholder="Authorization" hint="Where the token goes." {...bind("header")} />
    </FormDialog>
  );
}
