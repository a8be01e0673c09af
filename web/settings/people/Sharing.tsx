import { useQuery } from "@tanstack/react-query";
import { client } from "../../api/client.ts";
import { Problem } from "../../ui/Callout.tsx";
import { Switch } from "../../ui/Field.tsx";
import { Section } from "../../ui/Section.tsx";
import { PEOPLE, useSave } from "./saved.ts";

export function Sharing() {
  const { data, error } = useQuery({ queryKey: [PEOPLE, "sharing"], queryFn: () => client.call("listSharing", {}) });
  const share = useSave(({ id, shared }: { id: string; shared: boolean }) =>
    client.call("shareRepository", { params: { id }, body: { shared } }),
  );
  if (!error && !data?.items.length) return null;
  return (
    <Section
      title="Repositories outside GitHub"
      about="They are for admins alone until you share them. Then everyone above sees them, and members start tasks that push with this server's access."
    >
      {data?.items.map(({ id, name, shared }) => (
        <Switch
          key={id}
          checked={share.isPending && share.variables.id === id ? share.variables.shared : shared}
          onChange={(shared) => share.mutate({ id, shared })}
        >
          <span className="truncate">{name}</span>
        </Switch>
      ))}
      <Problem error={share.error ?? error} />
    </Section>
  );
}
