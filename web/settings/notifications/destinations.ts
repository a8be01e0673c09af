import { queryOptions } from "@tanstack/react-query";
import type { NotifiedStatus, Service } from "../../../protocol/api/notifications.ts";
import { client, queries } from "../../api/client.ts";

export const destinationsQuery = queryOptions({
  queryKey: ["destinations"],
  queryFn: async ({ signal }) => (await client.call("listDestinations", { signal })).items,
  refetchInterval: 10_000,
});

export function reloadDestinations(): Promise<void> {
  return queries.invalidateQueries(destinationsQuery);
}

export const SERVICES: Record<Service, { title: string; hint: string }> = {
  slack: { title: "Slack", hint: "From Incoming Webhooks, in a Slack app's settings." },
  discord: { title: "Discord", hint: "From Integrations, in the channel's settings." },
  feishu: { title: "Feishu or Lark", hint: "From a custom bot, in the group's settings." },
  webhook: { title: "Webhook", hint: "It gets signed JSON, one request for each task." },
};

export const OCCASIONS: Record<NotifiedStatus, string> = {
  completed: "is ready",
  failed: "fails",
  waiting: "needs you",
};
