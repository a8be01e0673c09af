import { queryOptions, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { z } from "zod";
import type { Api } from "../../../protocol/api.ts";
import { client, queries } from "../../api/client.ts";
import { CallForm } from "../../ui/CallForm.tsx";
import { Problem } from "../../ui/Callout.tsx";
import { Field, Switch } from "../../ui/Field.tsx";
import { useSearch } from "../../ui/search.tsx";
import { useSetting } from "../../ui/setting.ts";

type Watched = z.infer<Api["watchRepository"]["response"]>;

const DELIVERIES = {
  webhooks: "GitHub tells Drydock of each request at once, by webhook.",
  polling: "Drydock polls GitHub for requests, so it needs no public address.",
};

const watchedQuery = queryOptions({
  queryKey: ["github", "repositories"],
  queryFn: ({ signal }) => client.call("listGitHubRepositories", { signal }),
  // The App's repositories are chosen in another tab.
  refetchOnWindowFocus: true,
});

async function watch(body: Watched): Promise<void> {
  await client.call("watchRepository", { body });
  await queries.invalidateQueries(watchedQuery);
}

export function Repositories() {
  const { data, error, refetch } = useQuery(watchedQuery);
  const [name, setName] = useState("");
  const { field, found } = useSearch("repositories", data?.items ?? [], (one) => one.name);
  const add = () => watch({ name, mentions: true, reviewPulls: false }).then(() => setName(""));

  return (
    <>
      <Problem error={error} retry={refetch} />
      {field}
      {found.length > 0 && (
        <ul className="card rows">
          {found.map((repository) => (
            <Repository key={repository.name} saved={repository} />
          ))}
        </ul>
      )}
      <CallForm label="Add a repository" verb="Add" call={add}>
        <Field label="Repository" placeholder="owner/name" required value={name} onChange={setName} />
      </CallForm>
      {data && <p className="muted">{DELIVERIES[data.delivery]}</p>}
    </>
  );
}

function Repository({ saved }: { saved: Watched }) {
  const [{ name, mentions, reviewPulls }, set] = useSetting(saved, watch);
  // Reviews need mentions, so each switch takes the other along where it must.
  return (
    <li className="cluster switches" aria-label={name}>
      <strong className="grow">{name}</strong>
      <Switch checked={mentions} onChange={(on) => set({ name, mentions: on, reviewPulls: on && reviewPulls })}>
        Mentions
      </Switch>
      <Switch checked={reviewPulls} onChange={(on) => set({ name, mentions: on || mentions, reviewPulls: on })}>
        Review new pull requests
      </Switch>
    </li>
  );
}
