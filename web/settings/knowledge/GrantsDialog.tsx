import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { McpServer } from "../../../protocol/api/knowledge.ts";
import { client } from "../../api/client.ts";
import { repositoriesQuery } from "../../api/repositories.ts";
import { Problem } from "../../ui/Callout.tsx";
import { Dialog } from "../../ui/Dialog.tsx";
import { Checkbox } from "../../ui/Field.tsx";
import { Form } from "../../ui/Form.tsx";
import { refreshServers } from "./queries.ts";

/** Which of a server's tools agents may call, and in which repositories. */
export function GrantsDialog({ server, onClose }: { server: McpServer; onClose: () => void }) {
  const { data: known = [] } = useQuery(repositoriesQuery);
  const [ticked, setTicked] = useState(server.allowed);
  const [repos, setRepos] = useState(server.repos);
  const params = { name: server.name };
  const refresh = useMutation({
    mutationFn: () => client.call("refreshMcpServer", { params }),
    onSuccess: refreshServers,
  });
  const { offered } = refresh.data ?? server;
  const allowed = offered.filter((tool) => ticked.includes(tool));
  const save = useMutation({
    mutationFn: () => client.call("saveMcpServer", { params, body: { repos, allowed } }),
    onSuccess: () => refreshServers().then(onClose),
  });
  const choosable = [...new Set([...(server.repos === "all" ? [] : server.repos), ...known])];

  return (
    <Dialog
      title={`What agents may do with ${server.name}`}
      about="Whoever can start a task there can use these tools, and an agent can send them what it reads."
      onClose={onClose}
    >
      <Form label="Tools and repositories" onSubmit={save.mutate}>
        <fieldset className="knowledge-choices">
          <legend>Tools</legend>
          <Checkbox checked={allowed.length === offered.length} onChange={(all) => setTicked(all ? offered : [])}>
            All of these
          </Checkbox>
          <Choices options={offered} chosen={allowed} onChange={setTicked} />
        </fieldset>
        <fieldset className="knowledge-choices">
          <legend>Repositories</legend>
          <Checkbox checked={repos === "all"} onChange={(all) => setRepos(all ? "all" : [])}>
            All, and any added later
          </Checkbox>
          {repos !== "all" && <Choices options={choosable} chosen={repos} onChange={setRepos} />}
        </fieldset>
        <Problem error={save.error ?? refresh.error} />
        <div className="dialog-actions">
          <button type="button" className="button" disabled={refresh.isPending} onClick={() => refresh.mutate()}>
            Look for new tools
          </button>
          <button type="submit" className="button primary" disabled={save.isPending}>
            Save
          </button>
        </div>
      </Form>
    </Dialog>
  );
}

function Choices({
  options,
  chosen,
  onChange,
}: {
  options: string[];
  chosen: string[];
  onChange: (chosen: string[]) => void;
}) {
  return options.map((option) => (
    <Checkbox
      key={option}
      checked={chosen.includes(option)}
      onChange={(on) => onChange(on ? [...chosen, option] : chosen.filter((other) => other !== option))}
    >
      <code>{option}</code>
    </Checkbox>
  ));
}
