import { apiError } from "../../support/chat-completions.ts";
import { type Reply, shell, type Turn } from "../../support/model.ts";
import { waitFor } from "../../support/wait.ts";
import type { Rig } from "./rig.ts";

const TASKS_FOR_EACH_REPOSITORY = 50;
/** One task in so many is asked for in an issue, and not through the API. */
const MENTION_EVERY = 5;
const REQUEST_DEADLINE_MS = 3000;

export const FILES = { "README.md": "", ".drydock.yml": "setup: none\ntest: sleep 0.3\n" };

/** It is made by appending, so a step that ran twice or not at all would show. */
export const contentOf = (file: string) => `${file} one\n${file} two\n`;

const REFUSALS = [
  { ...apiError(429, "Rate limit reached.", "rate_limit_exceeded"), headers: { "retry-after-ms": "200" } },
  apiError(500, "The server had an error."),
];

/** Tiny tasks, one for each of `luck`'s numbers, which decide what the model and GitHub do to it. */
export async function createWorkload({ github, model, orchestrators }: Rig, luck: number[]) {
  const repos = Array.from({ length: Math.ceil(luck.length / TASKS_FOR_EACH_REPOSITORY) }, (_, n) =>
    github.createRepo(`acme/project-${n}`, FILES),
  );
  const plans = luck.map((_, n) => ({ repo: repos[n % repos.length], file: `task-${n}.txt` }));
  const issues = [];
  const begun = new Set<number>();
  const struck = { model: 0, github: 0 };

  for (const [n, { file }] of plans.entries()) {
    const replies = [shell(`echo ${file} one >> ${file}`), shell(`sleep 0.3; echo ${file} two >> ${file}`), "Done."];
    const turn = (reply: Reply, step: number): Turn => {
      // Half of the tasks are refused once, at one of their steps.
      let refusal = luck[n] % 6 === step ? REFUSALS[Math.floor(luck[n] / 6) % 2] : undefined;
      return () => {
        begun.add(n);
        const answer = refusal ?? reply;
        if (refusal) struck.model++;
        refusal = undefined;
        return answer;
      };
    };
    model.script(file, replies.map(turn));
  }

  let pullsMade = 0;
  const failAfterwards = () => {
    const outcome = [{ status: 502 }, "hang up"][luck[pullsMade++ % luck.length] % 6];
    if (outcome) struck.github++;
    return outcome;
  };
  github.after("POST /repos/{owner}/{repo}/pulls", failAfterwards, { times: Number.POSITIVE_INFINITY });

  /** As a client behind a load balancer would: on whichever answers, with a key that makes a repeat harmless. */
  async function submit(n: number): Promise<void> {
    const { repo, file } = plans[n];
    const prompt = `Write ${file}`;
    if (n >= repos.length && n % MENTION_EVERY === 0) {
      issues.push({ repo, issue: await repo.as("maintainer").openIssue({ body: `@agent ${prompt}` }) });
      return;
    }
    let tries = n;
    const post = () =>
      orchestrators[tries++ % orchestrators.length]
        .fetch("/api/v1/tasks", {
          method: "POST",
          headers: { "content-type": "application/json", "idempotency-key": file },
          body: JSON.stringify({ repo: repo.fullName, prompt }),
          signal: AbortSignal.timeout(REQUEST_DEADLINE_MS),
        })
        .then(({ ok }) => ok)
        .catch(() => false);
    await waitFor(post, () => `${file} to be accepted`, 300_000);
  }

  let submitted = 0;
  return {
    repos,
    issues,
    struck,
    planOf: (prompt: string) => plans[Number(/task-(\d+)\.txt/.exec(prompt)[1])],
    commentsOnEachIssue: () => issues.map(({ repo, issue }) => repo.commentsOn(issue).map(({ body }) => body)),

    /** Returns a way to ask whether any of these tasks has reached the model. */
    async submitUpTo(count: number): Promise<() => boolean> {
      // GitHub allows 500 posts an hour, and Drydock would rightly wait.
      github.advanceClock(3_600_000);
      const wave = Array.from({ length: count - submitted }, () => submitted++);
      for (const n of wave) await submit(n);
      return () => !wave.length || wave.some((n) => begun.has(n));
    },

    async tasks() {
      const all = [];
      for (let cursor: string | undefined; ; ) {
        const { items, nextCursor } = await orchestrators[0].client.call("listTasks", {
          query: { limit: 200, cursor },
        });
        all.push(...items);
        if (!nextCursor) return all;
        cursor = nextCursor;
      }
    },
  };
}
