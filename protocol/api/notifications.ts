import { z } from "zod";
import { Credential, HttpUrl } from "../connections.ts";
import type { Operation } from "./operation.ts";

export const Service = z.enum(["slack", "discord", "feishu", "webhook"]);
export type Service = z.infer<typeof Service>;

export const NotifiedStatus = z.enum(["completed", "failed", "waiting"]);
export type NotifiedStatus = z.infer<typeof NotifiedStatus>;

const TimeOfDay = z.string().regex(/^([01]\d|2[0-3]):[0-5]\d$/, "Write a time as 22:00.");

export const QuietHours = z
  .strictObject({
    from: TimeOfDay,
    until: TimeOfDay,
    timeZone: z.string().max(100).refine(isTimeZone, "That is not a time zone. Write it as Europe/Berlin."),
  })
  .refine(({ from, until }) => from !== until, "Quiet hours cannot end when they begin.");
export type QuietHours = z.infer<typeof QuietHours>;

export const DestinationAccess = z.strictObject({
  service: Service,
  url: HttpUrl.max(2000).refine((url) => !/^\w+:\/\/[^/?#]*@/.test(url), "Leave the user and password out of the URL."),
  secret: Credential.optional().describe("For a Feishu bot that checks signatures."),
});
export type DestinationAccess = z.infer<typeof DestinationAccess>;

export const DestinationChange = z.strictObject({
  name: z
    .string()
    .trim()
    .min(1, "The name is empty.")
    .max(80, "The name is longer than 80 characters.")
    .refine((name) => !/[\p{Cc}\p{Cs}]/u.test(name), "The name must be one line of text."),
  access: DestinationAccess.optional().describe("Left out, it stays as it is."),
  statuses: z.array(NotifiedStatus).min(1, "Choose something to be told of.").max(3).default(NotifiedStatus.options),
  repos: z.array(z.string().min(1).max(1000)).max(200).default([]).describe("Empty for all."),
  quietHours: QuietHours.nullable().default(null),
});
export type DestinationChange = z.infer<typeof DestinationChange>;

export const Destination = z.object({
  id: z.string(),
  name: z.string(),
  service: Service,
  host: z.string().describe("The rest of the URL is a secret, and is never returned."),
  statuses: z.array(NotifiedStatus),
  repos: z.array(z.string()),
  quietHours: QuietHours.nullable(),
  pending: z.int(),
  lastDelivery: z.object({ at: z.iso.datetime(), error: z.string().nullable() }).nullable(),
  signingSecret: z.string().optional().describe("For a webhook. It is returned once, when the URL is saved."),
});
export type Destination = z.infer<typeof Destination>;

const path = "/api/v1/notifications/destinations";
const params = z.object({ id: z.uuid("That is not a destination's id.") });

export const notificationsApi = {
  listDestinations: {
    method: "GET",
    path,
    summary: "List the chats and webhooks that are told about tasks.",
    response: z.object({ items: z.array(Destination) }),
  },
  addDestination: {
    method: "POST",
    path,
    summary: "Add a chat or a webhook.",
    status: 201,
    body: DestinationChange.required({ access: true }),
    response: Destination,
  },
  changeDestination: {
    method: "PUT",
    path: `${path}/:id`,
    summary: "Change a destination.",
    params,
    body: DestinationChange,
    response: Destination,
  },
  removeDestination: {
    method: "DELETE",
    path: `${path}/:id`,
    summary: "Remove a destination, with what it was still to be sent.",
    params,
    response: z.object({}),
  },
  testDestination: {
    method: "POST",
    path: `${path}/:id/test`,
    summary: "Send a test message now, in quiet hours too. `lastDelivery` says how it went.",
    params,
    response: Destination,
  },
} as const satisfies Record<string, Operation>;

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}
