import { z } from "zod";
import { count } from "./api/operation.ts";
import { IMAGE_TYPES } from "./image-types.ts";
import { ChangedFile } from "./task.ts";

export const ObjectId = z.string().regex(/^[0-9a-f]{40}$/, "That is not a full git id.");

export const HistoryQuery = z.object({
  after: count.default(0),
  before: count.optional(),
  from: z.enum(["oldest", "newest"]).optional().describe("Which end of the range to take. Default: the oldest."),
  attempt: count.optional().describe("Leave out the events of other attempts."),
  limit: count.min(1).max(1000).default(500),
  maxBytes: count.min(1).optional().describe("Stop at the event that passes this size."),
});
export type HistoryQuery = z.infer<typeof HistoryQuery>;

export const ReviewFile = ChangedFile.extend({
  mode: z.string().describe("Git's mode for it after the change."),
  oldBlob: z.string().nullable().describe("Git's id of its contents before the change. See `blobs/<id>`."),
  newBlob: z.string().nullable(),
  patchId: z.string().describe("Names this very change, in whichever result. See `patches/<id>`."),
});
export type ReviewFile = z.infer<typeof ReviewFile>;

export const ImageType = z.enum([...IMAGE_TYPES.values()]);

export const MergeMethod = z.enum(["squash", "merge", "rebase"]);
export type MergeMethod = z.infer<typeof MergeMethod>;

export const PullRequest = z.object({
  number: z.int(),
  state: z.enum(["open", "closed", "merged"]),
  draft: z.boolean(),
  base: z.string().describe("The branch that it would be merged into."),
  methods: z.array(MergeMethod).describe("Those that the repository allows."),
  obstacle: z.string().nullable().describe("Why Drydock would not merge it now."),
});
export type PullRequest = z.infer<typeof PullRequest>;
