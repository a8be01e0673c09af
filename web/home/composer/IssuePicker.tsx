import { useMutation, useQuery } from "@tanstack/react-query";
import { CircleDot } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { OpenIssue } from "../../../protocol/api/repositories.ts";
import { client } from "../../api/client.ts";
import { noteChange } from "../../api/live.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Problem } from "../../ui/Callout.tsx";
import { useChoice } from "../../ui/choice.ts";
import { Empty } from "../../ui/Empty.tsx";
import { ExternalLink } from "../../ui/ExternalLink.tsx";
import { Checkbox } from "../../ui/Field.tsx";
import { count, includesWords } from "../../ui/format.ts";
import OpenDialog from "../../ui/overlays/OpenDialog.tsx";
import { SearchField } from "../../ui/SearchField.tsx";
import { optionsOf, type Target } from "../draft.ts";
import { announce } from "./submit.ts";

const SHOWN_LABELS = 2;

export default function IssuePicker({ target, onClose }: { target: Target; onClose: () => void }) {
  const { repo } = target;
  const [search, setSearch] = useState("");
  const { chosen, choose } = useChoice<number>();
  const { data, error, refetch } = useQuery({
    queryKey: ["repositories", "issues", repo],
    queryFn: ({ signal }) => client.call("listIssues", { query: { repo }, signal }),
    gcTime: 0,
  });
  const picked = data?.items.filter(({ number }) => chosen.includes(number)) ?? [];
  const shown = data?.items.filter((issue) => includesWords(`#${issue.number} ${issue.title} ${issue.labels}`, search));

  // Stops at a refusal. What is still ticked then has no task yet.
  const start = useMutation({
    mutationFn: async (issues: OpenIssue[]) => {
      const started = [];
      for (const { number, updatedAt } of issues) {
        const task = await client.call("startIssue", { body: { ...optionsOf(target), issue: number, updatedAt } });
        noteChange(task);
        started.push(task);
        choose(number, false);
      }
      announce(started);
    },
    onSuccess: onClose,
    onError: () => refetch(),
  });

  return (
    <OpenDialog
      title={`Open issues of ${repo}`}
      about="Each becomes a task with the composer's options, and reports in its issue."
      wide
      onClose={onClose}
    >
      <SearchField label="Search issues" value={search} onChange={setSearch} />
      <Problem error={error} retry={refetch} />
      {!error && (
        <div className="card issues">
          {!shown && <p className="empty">Asking GitHub…</p>}
          {shown?.length === 0 && <Empty icon={CircleDot} title={search ? "No issue matches" : "No open issues"} />}
          <ul className="rows">
            {shown?.map(({ number, title, labels, url, taskId }) => (
              <li key={number}>
                <Checkbox
                  checked={chosen.includes(number)}
                  disabled={taskId !== null}
                  onChange={(on) => choose(number, on)}
                >
                  <span className="truncate">{title}</span>
                </Checkbox>
                <span className="cluster wide-only">
                  {labels.slice(0, SHOWN_LABELS).map((label) => (
                    <Badge key={label}>{label}</Badge>
                  ))}
                </span>
                {taskId && <Link href={`/tasks/${taskId}`}>Has a task</Link>}
                <ExternalLink href={url} className="muted">
                  #{number}
                </ExternalLink>
              </li>
            ))}
          </ul>
        </div>
      )}
      <Problem error={start.error} />
      <div className="dialog-actions">
        {data?.more && (
          <span className="muted grow">Only the newest are listed. For an older one, mention Drydock in it.</span>
        )}
        <button
          type="button"
          className="button primary"
          disabled={picked.length === 0 || start.isPending}
          onClick={() => start.mutate(picked)}
        >
          Start {picked.length > 0 ? count(picked.length, "task") : "tasks"}
        </button>
      </div>
    </OpenDialog>
  );
}
