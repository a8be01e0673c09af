import { z } from "zod";
import { Batch, batchesApi, Id, NewBatch } from "./batches.ts";
import type { Operation } from "./operation.ts";

export const WEBHOOK_PATH = "/webhooks/automations";

export const Schedule = z.strictObject({
  cron: z.string().max(200).describe("Minute, hour, day of the month, month and day of the week."),
  timeZone: z.string().trim().max(100).default("UTC").describe("Such as Europe/Berlin."),
});
export type Schedule = z.infer<typeof Schedule>;

export const NewAutomation = NewBatch.extend({
  name: z
    .string({ error: "The name is missing, or is not text." })
    .trim()
    .regex(/^[^\p{Cc}\p{Surrogate}]{1,72}$/u, "A name is one line of up to 72 characters."),
  schedule: Schedule.nullish(),
  webhook: z.boolean().default(false).describe("Whether a signed request starts it."),
  heartbeat: z.boolean().default(false).describe("The prompt is a checklist. A run that finds nothing is archived."),
});
export type NewAutomation = z.infer<typeof NewAutomation>;

export const Automation = z.object({
  id: z.string(),
  owner: z.string().describe("The login of whoever its tasks run as."),
  definition: NewAutomation.extend({ repos: z.array(z.string()) }),
  enabled: z.boolean(),
  stoppedBecause: z.string().nullable().describe("Set if Drydock switched it off."),
  lastFailure: z.string().nullable().describe("Set if its latest run could not start a task."),
  nextAt: z.iso.datetime().nullable(),
  webhookPath: z.string().nullable(),
  secret: z.string().optional().describe("The webhook's. Given only by the call that made it."),
});
export type Automation = z.infer<typeof Automation>;

const params = z.object({ automationId: Id });
const path = "/api/v1/automations/:automationId";

export const automationsApi = {
  ...batchesApi,
  listAutomations: {
    method: "GET",
    path: "/api/v1/automations",
    summary: "List your automations, or for an admin everyone's.",
    response: z.object({ items: z.array(Automation) }),
  },
  createAutomation: {
    method: "POST",
    path: "/api/v1/automations",
    summary: "Save a task that starts on a schedule, by a webhook or on request.",
    status: 201,
    body: NewAutomation,
    response: Automation,
  },
  getAutomation: { method: "GET", path, summary: "Read an automation.", params, response: Automation },
  changeAutomation: {
    method: "PUT",
    path,
    summary: "Replace an automation's definition. From then on it runs as the caller.",
    params,
    body: NewAutomation,
    response: Automation,
  },
  deleteAutomation: {
    method: "DELETE",
    path,
    summary: "Delete an automation and its history. Its tasks stay.",
    params,
    response: z.object({}),
  },
  switchAutomation: {
    method: "PUT",
    path: `${path}/enabled`,
    summary: "Switch an automation's schedule and webhook on or off.",
    params,
    body: z.object({ enabled: z.boolean() }),
    response: Automation,
  },
  renewAutomationSecret: {
    method: "POST",
    path: `${path}/secret`,
    summary: "Give an automation's webhook a new secret. The old one stops working.",
    params,
    response: Automation,
  },
  runAutomation: {
    method: "POST",
    path: `${path}/run`,
    summary: "Run an automation now, even one that is off.",
    status: 201,
    params,
    response: Batch,
  },
  previewSchedule: {
    method: "GET",
    path: "/api/v1/schedule-preview",
    summary: "Check a schedule, and list its next few times.",
    query: Schedule,
    response: z.object({ times: z.array(z.iso.datetime()) }),
  },
} as const satisfies Record<string, Operation>;
