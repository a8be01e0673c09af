import { z } from "zod";

export const UsageQuery = z.object({
  days: z.coerce.number<number>().int().min(1).max(366).default(30).describe("Up to and including today, in UTC."),
  repo: z.string().min(1).max(1000).optional(),
});

export const Spending = z.object({
  steps: z.number(),
  inputTokens: z.number().describe("Includes the cached ones."),
  cachedTokens: z.number(),
  outputTokens: z.number(),
  cost: z.number().describe("In US dollars, of the calls whose price was known."),
  unpricedCalls: z.number().describe("If there are any, the whole cost is unknown."),
});
export type Spending = z.infer<typeof Spending>;

/** A task counts on the day when it was submitted. */
export const Outcomes = z.object({
  tasks: z.number(),
  completed: z.number(),
  failed: z.number(),
  cancelled: z.number(),
  merged: z.number().describe("Pull requests."),
  closed: z.number().describe("Pull requests that were closed without a merge."),
  medianStartMs: z.number().nullable().describe("From submission until the agent ran, queue and set-up included."),
  slowStartMs: z.number().nullable().describe("The 95th percentile."),
});
export type Outcomes = z.infer<typeof Outcomes>;

export const Period = Spending.extend(Outcomes.shape);
export type Period = z.infer<typeof Period>;

export const MAX_SPENDERS = 20;
const Spenders = z.array(Spending.extend({ name: z.string() })).describe(`The ${MAX_SPENDERS} that cost most.`);

export const UsageReport = z.object({
  total: Period,
  days: z.array(Period.extend({ day: z.iso.date() })),
  models: Spenders,
  repositories: Spenders,
  users: Spenders,
});
export type UsageReport = z.infer<typeof UsageReport>;
