import { z } from "zod";
import type { PackageRequest } from "./packages.ts";

/** Also the arguments of the tools with which the agent makes them. */
export const LineComment = z.object({
  path: z.string(),
  line: z.int().min(1).describe("In the new version of the file. It must be within the diff."),
  start_line: z.int().min(1).nullish().describe("Where the range that ends at line begins."),
  body: z.string().min(1),
  suggestion: z.string().nullish().describe("Text to take the place of exactly those lines."),
});
export type LineComment = z.infer<typeof LineComment>;

export const ThreadReply = z.object({ thread: z.union([z.string(), z.int()]), body: z.string().min(1) });
export type ThreadReply = z.infer<typeof ThreadReply>;

export interface Remarks {
  comments: LineComment[];
  replies: ThreadReply[];
  packages?: { requests: PackageRequest[]; preapproved: boolean };
  /** The call before which the agent stopped, for a person to allow it. */
  awaitedCall?: string;
}
