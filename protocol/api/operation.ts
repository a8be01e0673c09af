import { z } from "zod";

export const ApiError = z.object({ code: z.string(), message: z.string() });
export type ApiError = z.infer<typeof ApiError>;

export const TaskParams = z.object({ id: z.string().regex(/^[\w-]{1,64}$/, "That is not a task's id.") });

export const count = z.coerce
  .number<number>()
  .int()
  .min(0)
  .max(2 ** 31 - 1);

export const AttemptQuery = z.object({
  attempt: count.optional().describe("Read this attempt's result, and not the task's."),
});

export function page<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item), nextCursor: z.string().nullable() });
}

export function pageQuery(usual: number, most: number) {
  return z.object({
    cursor: z
      .string()
      .regex(/^\d{1,9}$/, "Pass a `nextCursor` as it was given.")
      .optional(),
    limit: count.min(1).max(most).default(usual),
  });
}

export interface Operation {
  method: "GET" | "POST" | "PUT" | "DELETE";
  path: string;
  summary: string;
  status?: number;
  params?: z.ZodType;
  query?: z.ZodType;
  body?: z.ZodType;
  /** In bytes, where the usual 1 MB is too little. */
  bodyLimit?: number;
  response: z.ZodType;
}
