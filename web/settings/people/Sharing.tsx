import { useQuery } from "@tanstack/react-query";
import { client } from "../../api/client.ts";
import { Problem } from "../../ui/Callout.tsx";
import { Switch } from "../../ui/Field.tsx";
import { Section } from "../../ui/Section.tsx";
import { useSearch } from "../../ui/search.tsx";
import { useSetting } from "../../ui/setting.ts";
import { PEOPLE, saving } from "./saved.ts";

export function Sharing() {
  const { data, error } = useQuery({ queryKey: [PEOPLE, "sharing"], queryFn: () => client.call("listSharing", {}) });
  const { field, found } = useSearch("repositories", data?.items ?? [], ({ name }) => name);
  if (!error && !data?.items.length) return null;
  return (
    <Section
      title="Repositories outside GitHub"
      about="They are for admins alone until you share them. Then everyone above sees them, and members start tasks that push with this server's access."
    >
      {field}
      {found.map((repository) => (
        <Share key={repository.id} {...repository} />
      ))}
      <Problem error={error} />
    </Section>
  );
}

function Share({ id, name, shared }: { id: string; name: string; shared: boolean }) {
  const [isShared, share] = useSetting(shared, (on) =>
    saving(client.call("shareRepository", { params: { id }, body: { shared: on } })),
  );
  return (
    <Switch checked={isShared} onChange={share}>
      <span className="truncate">{name}</span>
    </Switch>
  );
}
