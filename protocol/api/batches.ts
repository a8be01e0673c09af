import { z } from "zod";
import { NewTask, Task } from "../task.ts";
import { type Operation, page, pageQuery } from "./operation.ts";

export const MAX_REPOSITORIES = 100;

export const Id = z.string().regex(/^[\w-]{1,64}$/, "That is not an id.");

/** One prompt and its options, for each of several repositories. */
export const NewBatch = NewTask.omit({ repo: true, images: true }).extend({
  repos: z
    .array(NewTask.shape.repo, "`repos` must be a list of repositories.")
    .min(1, "Choose at least one repository.")
    .max(MAX_REPOSITORIES, `Choose at most ${MAX_REPOSITORIES} repositories.`),
});
export type NewBatch = z.infer<typeof NewBatch>;

const Outcome = z.enum(["pending", "started", "skipped", "failed"]).describe("Whether a task was made.");

export const BatchSummary = z.object({
  id: z.string(),
  title: z.string(),
  trigger: z.enum(["person", "schedule", "webhook"]),
  automationId: z.string().nullable(),
  submitter: z.string(),
  createdAt: z.iso.datetime(),
  counts: z.record(Outcome, z.int()),
  reason: z.string().nullable().describe("Why the first repository that got no task got none."),
});
export type BatchSummary = z.infer<typeof BatchSummary>;

export const Batch = BatchSummary.extend({
  items: z.array(
    z.object({ repo: z.string(), outcome: Outcome, reason: z.string().nullable(), task: Task.nullable() }),
  ),
});
export type Batch = z.infer<typeof Batch>;

export const batchesApi = {
  createBatch: {
    method: "POST",
    path: "/api/v1/batches",
    summary: "Start one task in each of several repositories, if all can have one. Takes an `Idempotency-Key`.",
    status: 201,
    body: NewBatch,
    response: Batch,
  },
  listBatches: {
    method: "GET",
    path: "/api/v1/batches",
    summary: "List the batches that people started, or the runs of one automation, newest first.",
    query: pageQuery(20, 100).extend({ automation: Id.optional() }),
    response: page(BatchSummary),
  },
  getBatch: {
    method: "GET",
    path: "/api/v1/batches/:batchId",
    summary: "Read a batch, with its tasks as they are now.",
    params: z.object({ batchId: Id }),
    response: Batch,
  },
} as const satisfies Record<string, Operation>;
