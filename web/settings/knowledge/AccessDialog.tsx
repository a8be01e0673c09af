import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import type { McpServer } from "../../../protocol/api/knowledge.ts";
import { client } from "../../api/client.ts";
import { Problem } from "../../ui/Callout.tsx";
import { Dialog } from "../../ui/Dialog.tsx";
import { Field } from "../../ui/Field.tsx";
import { Form } from "../../ui/Form.tsx";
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
  const save = useMutation({
    mutationFn: async ({ name: typed, ...access }: typeof form) => {
      const name = typed.trim();
      if (!server && taken.includes(name)) throw new Error(`There is a server ${name} already. Choose another name.`);
      return client.call("saveMcpServer", { params: { name }, body: { access, repos: server?.repos ?? [] } });
    },
    onSuccess: (saved) => refreshServers().then(() => onSaved(saved)),
    gcTime: 0,
  });

  return (
    <Dialog
      title={server ? `Reconnect ${server.name}` : "Add an MCP server"}
      about="The address and the token are stored encrypted, and no sandbox sees them."
      onClose={onClose}
    >
      <Form label="The server's address and token" onSubmit={() => save.mutate(form)}>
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
        <Problem error={save.error} />
        <div className="dialog-actions">
          <button type="submit" className="button primary" disabled={save.isPending}>
            {save.isPending ? "Connecting…" : "Connect"}
          </button>
        </div>
      </Form>
    </Dialog>
  );
}
