import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import type { McpServer } from "../../../protocol/api/knowledge.ts";
import { client } from "../../api/client.ts";
import { Problem } from "../../ui/Callout.tsx";
import { ChoiceList } from "../../ui/ChoiceList.tsx";
import { Checkbox } from "../../ui/Field.tsx";
import { FormDialog } from "../../ui/FormDialog.tsx";
import { RepositoryChoice } from "../../ui/RepositoryChoice.tsx";
import { refreshServers } from "./queries.ts";

/** Which of a server's tools agents may call, and in which repositories. */
export function GrantsDialog({ server, onClose }: { server: McpServer; onClose: () => void }) {
  const [ticked, setTicked] = useState(server.allowed);
  const [repos, setRepos] = useState(server.repos);
  const params = { name: server.name };
  const refresh = useMutation({
    mutationFn: () => client.call("refreshMcpServer", { params }),
    onSuccess: refreshServers,
  });
  const { offered } = refresh.data ?? server;
  const allowed = offered.filter((tool) => ticked.includes(tool));
  const save = () => client.call("saveMcpServer", { params, body: { repos, allowed } }).then(refreshServers);

  return (
    <FormDialog
      title={`What agents may do with ${server.name}`}
      about="Whoever can start a task there can use these tools, and an agent can send them what it reads."
      verb="Save"
      buttons={
        <button type="button" className="button" disabled={refresh.isPending} onClick={() => refresh.mutate()}>
          Look for new tools
        </button>
      }
      call={() => save().then(onClose)}
      onClose={onClose}
    >
      <ChoiceList legend="Tools" options={offered} chosen={allowed} onChange={setTicked} />
      <Checkbox checked={repos === "all"} onChange={(all) => setRepos(all ? "all" : [])}>
        In all repositories, and any added later
      </Checkbox>
      {repos !== "all" && <RepositoryChoice chosen={repos} onChange={setRepos} />}
      <Problem error={refresh.error} />
    </FormDialog>
  );
}
