import { queryOptions, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { z } from "zod";
import type { Api } from "../../../protocol/api.ts";
import { client, queries } from "../../api/client.ts";
import { Problem } from "../../ui/Callout.tsx";
import { Field, Switch } from "../../ui/Field.tsx";
import { Form } from "../../ui/Form.tsx";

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

function useWatch() {
  return useMutation({
    mutationFn: (body: Watched) => client.call("watchRepository", { body }),
    onSuccess: () => queries.invalidateQueries(watchedQuery),
  });
}

export function Repositories() {
  const { data, error, refetch } = useQuery(watchedQuery);
  const [name, setName] = useState("");
  const add = useWatch();

  return (
    <>
      <Problem error={error} retry={() => void refetch()} />
      {data && data.items.length > 0 && (
        <ul className="card rows">
          {data.items.map((repository) => (
            <Repository key={repository.name} saved={repository} />
          ))}
        </ul>
      )}
      <Form
        label="Add a repository"
        className="field-row"
        onSubmit={() => add.mutate({ name, mentions: true, reviewPulls: false }, { onSuccess: () => setName("") })}
      >
        <Field label="Repository" placeholder="owner/name" required value={name} onChange={setName} />
        <button type="submit" className="button" disabled={add.isPending}>
          Add
        </button>
      </Form>
      <Problem error={add.error} />
      {data && <p className="muted">{DELIVERIES[data.delivery]}</p>}
    </>
  );
}

function Repository({ saved }: { saved: Watched }) {
  const { mutate, variables, error, isPending } = useWatch();
  const { name, mentions, reviewPulls } = isPending ? variables : saved;
  // Reviews need mentions, so each switch takes the other along where it must.
  return (
    <li className="cluster switches" aria-label={name}>
      <strong className="grow">{name}</strong>
      <Switch checked={mentions} onChange={(on) => mutate({ name, mentions: on, reviewPulls: on && reviewPulls })}>
        Mentions
      </Switch>
      <Switch checked={reviewPulls} onChange={(on) => mutate({ name, mentions: on || mentions, reviewPulls: on })}>
        Review new pull requests
      </Switch>
      <Problem error={error} />
    </li>
  );
}
