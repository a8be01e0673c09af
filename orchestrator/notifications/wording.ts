// What a chat message says. Each service only lays it out.
import type { RefusedRun } from "../../core/notifications/outbox.ts";
import { count, headline, shorten, storable } from "../../core/text.ts";
import type { Task, Verdict } from "../../protocol/task.ts";

export type Subject = Task | RefusedRun;

export interface Item {
  /** Drydock's own words. */
  state: string;
  /** Words of people and models, which must stay text. */
  text: string;
  links: { label: string; url: string }[];
}

export interface Bulletin {
  heading: string;
  items: Item[];
}

export const MAX_LISTED = 6;
/** Even with every character escaped, these stay within the 3,000 that Slack gives a block. */
const LENGTHS = { title: 70, repo: 40, detail: 450 };

const WAITS: Record<string, string> = {
  question: "Needs an answer",
  plan: "Has a plan to approve",
  publish: "Waits to be published",
};

const VERDICTS: Record<Verdict, string> = {
  passed: "tests passed",
  no_worse: "tests no worse than before",
  failed: "tests failed",
  untested: "untested",
};

export function isRefusedRun(subject: Subject): subject is RefusedRun {
  return "automationId" in subject;
}

export function urlOf(site: string, subject: Subject): string {
  const path = isRefusedRun(subject) ? `automations/${subject.automationId}` : `tasks/${subject.id}`;
  return `${site.replace(/\/+$/, "")}/${path}`;
}

/** One in some detail, or the first few of `total` in a line each. */
export function bulletinOf(subjects: Subject[], total: number, site: string): Bulletin {
  const isDigest = total > 1;
  const items = subjects.map((subject): Item => {
    const { title, repo, error } = subject;
    const task = isRefusedRun(subject) ? undefined : subject;
    const line = `${headline(title, LENGTHS.title)} (${repo.length > LENGTHS.repo ? `…${repo.slice(-LENGTHS.repo)}` : repo})`;
    const detail = isDigest ? "" : (error ?? task?.waitingFor?.message ?? task?.result?.summary ?? "");
    const pull = !isDigest && task?.result?.pullRequestUrl;
    return {
      state: task ? stateOf(task) : "Automation could not start",
      text: inert(`${line}\n\n${shorten(detail, LENGTHS.detail)}`.trim()),
      links: [{ label: "Open", url: urlOf(site, subject) }, ...(pull ? [{ label: "Pull request", url: pull }] : [])],
    };
  });
  const unlisted = total - items.length;
  if (unlisted) items.push({ state: `And ${unlisted} more`, text: "", links: [{ label: "See all", url: site }] });
  return { heading: isDigest ? `Drydock: news of ${count(total, "task")}` : `Drydock: ${items[0]?.state}`, items };
}

export function testBulletin(site: string): Bulletin {
  const item = { state: "Test", text: "News of tasks will arrive here.", links: [{ label: "Open", url: site }] };
  return { heading: "Drydock: Test", items: [item] };
}

function stateOf({ status, waitingFor, result }: Task): string {
  if (status === "failed") return "Failed";
  if (waitingFor) return WAITS[waitingFor.code] ?? "Needs approval";
  return result?.commit ? `Ready, ${VERDICTS[result.proof.verdict]}` : "Done, no changes";
}

/** Each service is told that this is plain text. Should one look for links and mentions anyway, it finds none. */
function inert(text: string): string {
  return storable(text).replace(/:(?=\/\/)|www(?=\.)|@(?=everyone|here|channel)|<(?=[!@#]|\/?at\b)/gi, "$&\u200B");
}
