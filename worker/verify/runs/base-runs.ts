import { sha256 } from "../../../core/secrets.ts";
import type { Prepared } from "../../prepare/prepare.ts";
import { SharedBuild } from "../../prepare/shared-build.ts";
import { kitFor } from "../runners/kit.ts";
import type { Plan } from "./plan.ts";
import { runTests } from "./run-tests.ts";
import { type TestRun, wasStopped } from "./test-run.ts";

const KEPT_FOR_EACH_REPOSITORY = 50;
/** How shells, make, Node, cargo and Go say that a process under the test command was killed. */
const KILLED_CHILD = /\bKilled\b(?: {2}|$)|Error 137|signal[:=][ \d,']*(SIGKILL|killed)/m;

/** By key, which includes the repository's id, so installs in one process stay apart. */
const underWay = new Map<string, SharedBuild<TestRun>>();

/** What the tests do on the base. It is run once for each commit and environment, however many tasks ask. */
export function baseRun(prepared: Prepared, plan: Plan): Promise<TestRun> {
  const { repository, commits, snapshot, environment, job } = prepared;
  const { refresh, start, env } = environment;
  const makings = [repository.id, commits.baseCommit, snapshot.image, refresh, start, env, plan, kitFor("", [])];
  const key = sha256(JSON.stringify(makings));

  const running = underWay.get(key);
  if (running && !running.isAbandoned) return running.join(job);
  const build = new SharedBuild((_, signal) => findOrRun(prepared, plan, key, signal));
  underWay.set(key, build);
  const forget = (): unknown => underWay.get(key) === build && underWay.delete(key);
  build.done.then(forget, forget);
  return build.join(job);
}

async function findOrRun(prepared: Prepared, plan: Plan, key: string, signal: AbortSignal): Promise<TestRun> {
  const { worker, repository, commits } = prepared;
  const { baseRun: table } = worker.core.db;
  const stored = await table.findUnique({ where: { key } });
  if (stored) return JSON.parse(stored.json);

  const run = await worker.heavySlots(() => runTests(prepared, commits.baseCommit, plan, { signal }));
  const wasKilled = run.exitCode !== 0 && KILLED_CHILD.test(run.log);
  if (run.cutShort || wasKilled || Object.values(run.checks).some(wasStopped)) return run;

  const where = { repositoryId: repository.id };
  await table.createMany({ data: { key, ...where, json: JSON.stringify(run) }, skipDuplicates: true });
  const old = await table.findMany({
    where,
    orderBy: { createdAt: "desc" },
    skip: KEPT_FOR_EACH_REPOSITORY,
    select: { key: true },
  });
  if (old.length) await table.deleteMany({ where: { key: { in: old.map((row) => row.key) } } });
  return run;
}
