import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { client } from "../../api/client.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Problem } from "../../ui/Callout.tsx";
import { ExternalLink } from "../../ui/ExternalLink.tsx";
import { moment } from "../../ui/format.ts";

const REFRESH_MS = 5000;

export function Requests() {
  const { data, error } = useQuery({
    queryKey: ["github", "requests"],
    queryFn: ({ signal }) => client.call("listGitHubRequests", { signal }),
    refetchInterval: REFRESH_MS,
  });
  if (!data) return <Problem error={error} />;
  if (data.items.length === 0) return <p className="muted">None yet.</p>;

  return (
    <ul className="card rows">
      {data.items.map(({ repo, thread, login, url, taskId, refusal, at }) => (
        <li key={url + at}>
          <div className="cluster spread">
            <p>
              <ExternalLink href={url}>
                {repo}#{thread}
              </ExternalLink>{" "}
              <span className="muted">
                by {login}, {moment(at)}
              </span>
            </p>
            {taskId && <Link href={`/tasks/${taskId}`}>View task</Link>}
            {refusal && <Badge tone="warning">Refused</Badge>}
          </div>
          {refusal && <p className="muted">{refusal}</p>}
        </li>
      ))}
    </ul>
  );
}
