import { AgentName, Mode, type Proof, type Task, type TaskWithPrompt } from "../../protocol/task.ts";
import type { Database, Row } from "../database/client.ts";
import { diffSizeOf } from "./attempts.ts";
import { noSuchTask } from "./change.ts";
import { briefProof, proofOf } from "./proof.ts";

const include = {
  repository: { select: { name: true, cloneUrl: true } },
  user: { select: { login: true } },
  result: true,
} as const;
type TaskRow = Row.Prisma.TaskGetPayload<{ include: typeof include }>;

export interface PageQuery {
  cursor?: string;
  limit: number;
}

export interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
}

export async function getTask(db: Database, id: string): Promise<TaskWithPrompt> {
  const row = await db.task.findUnique({
    where: { id },
    include: { ...include, messages: { orderBy: { id: "asc" }, take: 1 } },
  });
  if (!row) throw noSuchTask(id);
  return { ...toTask(row, (proof) => proof), prompt: row.messages[0]?.text ?? "" };
}

export async function getTasks(db: Database, ids: string[]): Promise<Task[]> {
  return (await db.task.findMany({ where: { id: { in: ids } }, orderBy: { number: "asc" }, include })).map((row) =>
    toTask(row, briefProof),
  );
}

/** A task as it is sent to dashboards, with what decides who may see it. */
export interface TaskChangeView {
  id: string;
  repositoryId: string;
  json: string;
}

export async function getChanges(db: Database, ids: string[]): Promise<TaskChangeView[]> {
  const rows = await db.task.findMany({ where: { id: { in: ids } }, orderBy: { number: "asc" }, include });
  return rows.map((row) => ({
    id: row.id,
    repositoryId: row.repositoryId,
    json: JSON.stringify(toTask(row, briefProof)),
  }));
}

function toTask({ result, ...task }: TaskRow, fit: (proof: Proof) => Proof): Task {
  return {
    id: task.id,
    repo: task.repository.name,
    base: task.base,
    title: task.title,
    status: task.status,
    group: task.group,
    step: task.step,
    model: task.model,
    agent: AgentName.parse(task.agent),
    mode: Mode.catch("code").parse(task.mode),
    priority: task.priority,
    attempts: task.attempts,
    usage: {
      steps: task.steps,
      inputTokens: task.inputTokens,
      cachedTokens: task.cachedTokens,
      outputTokens: task.outputTokens,
      cost: task.cost,
    },
    submitter: task.user.login,
    archived: task.archived,
    error: task.status === "failed" ? task.cause : null,
    errorCode: task.status === "failed" ? task.causeCode : null,
    waitingFor: task.status === "waiting" ? { code: task.causeCode ?? "", message: task.cause ?? "" } : null,
    result: result && {
      baseCommit: result.baseCommit,
      commit: result.commit,
      branch: task.branch,
      pullRequestUrl: task.pullRequestUrl,
      title: result.title,
      summary: result.summary,
      proof: fit(proofOf(result)),
      diff: diffSizeOf(result),
      leftOut: result.leftOut,
    },
    pullRequestState: task.pullState,
    ciHeld: task.ciHeld,
    conflicts: JSON.parse(task.conflictsJson),
    // GitHub sends a pull request's number under /issues on to the right page.
    threadUrl: task.thread === null ? null : `${task.repository.cloneUrl.replace(/\.git$/, "")}/issues/${task.thread}`,
    previousId: task.previousId,
    lastEvent: task.lastEvent,
    createdAt: task.createdAt.toISOString(),
    startedAt: task.startedAt?.toISOString() ?? null,
    endedAt: task.endedAt?.toISOString() ?? null,
  };
}
