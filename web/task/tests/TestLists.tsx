import { useQuery } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import { useState } from "react";
import type { Proof, TestList } from "../../../protocol/proof.ts";
import { client } from "../../api/client.ts";
import { Badge } from "../../ui/Badge.tsx";
import type { Tone } from "../../ui/Callout.tsx";
import type { Origin } from "../shown.ts";

/** A longer list starts closed. */
const SHORT_LIST = 10;

/** What needs attention comes first. */
const LISTS: [list: TestList, title: string, tone: Tone, meaning: string][] = [
  ["broke", "Broken", "danger", "Fail now, and passed on the base or are new"],
  ["removed", "Removed", "warning", "Ran on the base, and are now deleted or skipped"],
  ["flaky", "Flaky", "warning", "Failed in one run, and passed in another"],
  ["stillFailing", "Still failing", "warning", "Fail on the base too"],
  ["fixed", "Fixed", "success", "Fail without this change, and pass with it"],
  ["added", "Added", "neutral", "New or changed, but not seen to fail without this change"],
];

export function TestLists({ origin, proof }: { origin: Origin; proof: Proof }) {
  const whole = useWholeProof(origin, proof);
  return LISTS.filter(([list]) => whole.totals[list] > 0).map(([list, title, tone, meaning]) => (
    <Names
      key={`${list} ${whole.commit}`}
      {...{ title, tone, meaning }}
      tests={whole[list]}
      total={whole.totals[list]}
    />
  ));
}

/** A proof that came over the socket holds only the start of each list. */
function useWholeProof({ id, attempt }: Origin, proof: Proof): Proof {
  const isBrief = LISTS.some(([list]) => proof[list].length < proof.totals[list]);
  const { data } = useQuery({
    queryKey: ["proof", id, proof.commit, proof.summary],
    queryFn: ({ signal }) => client.call("getTask", { params: { id }, signal }),
    enabled: isBrief && attempt === undefined,
    gcTime: 0,
  });
  return data?.result?.proof.commit === proof.commit ? data.result.proof : proof;
}

interface NamesProps {
  title: string;
  tone: Tone;
  meaning: string;
  tests: Proof[TestList];
  total: number;
}

function Names({ title, tone, meaning, tests, total }: NamesProps) {
  const [open, setOpen] = useState(total <= SHORT_LIST);
  return (
    <details
      className="card test-list"
      aria-label={title}
      open={open}
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary className="cluster">
        <ChevronRight className="chevron" />
        <strong>{title}</strong> <Badge tone={tone}>{total.toLocaleString("en")}</Badge>
        <span className="muted wide-only">{meaning}</span>
      </summary>
      {open && (
        <ul className="rows">
          {tests.map(({ name }, index) => (
            <li key={index}>{name}</li>
          ))}
          {total > tests.length && <li className="muted">and {(total - tests.length).toLocaleString("en")} more</li>}
        </ul>
      )}
    </details>
  );
}
