import { useMutation, useQuery } from "@tanstack/react-query";
import { client, queries } from "../api/client.ts";
import { Badge } from "../ui/Badge.tsx";
import { Problem } from "../ui/Callout.tsx";
import { Section } from "../ui/Section.tsx";

export function Submodules({ repo }: { repo: string }) {
  const [queryKey, query] = [["submodules", repo], { repo }];
  const { data, error, refetch } = useQuery({
    queryKey,
    queryFn: ({ signal }) => client.call("listSubmodules", { query, signal }),
  });
  const decide = useMutation({
    mutationFn: (body: { url: string; approved: boolean }) => client.call("decideSubmodule", { query, body }),
    onSuccess: (saved) => queries.setQueryData(queryKey, saved),
  });

  if (!data?.items.length) return <Problem error={error} retry={refetch} />;
  return (
    <Section
      title="Submodules"
      about="These need Drydock's credentials. Approve one only if everyone who can see this repository's tasks, or push to it, may read it."
    >
      <ul className="card rows">
        {data.items.map(({ url, approved }) => (
          <li key={url} className="cluster" aria-label={url}>
            <code className="grow">{url}</code>
            {approved === null ? (
              <Badge tone="warning">Waiting</Badge>
            ) : (
              <Badge tone={approved ? "success" : "neutral"}>{approved ? "Approved" : "Left empty"}</Badge>
            )}
            {[true, false]
              .filter((choice) => choice !== approved)
              .map((choice) => (
                <button
                  key={String(choice)}
                  type="button"
                  className="button"
                  disabled={decide.isPending}
                  // The second half of a double click would land on the opposite choice.
                  onClick={({ detail: clicks }) => clicks < 2 && decide.mutate({ url, approved: choice })}
                >
                  {choice ? "Approve" : "Leave empty"}
                </button>
              ))}
          </li>
        ))}
      </ul>
      <Problem error={decide.error} />
    </Section>
  );
}
