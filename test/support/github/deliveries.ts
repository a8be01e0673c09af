// An app's record of its webhooks, from which it can catch up after downtime.
import { type Call, found, Reply, type Routes } from "./http.ts";
import { appOf } from "./jwt.ts";
import { link, pageSize } from "./lists.ts";
import type { Node } from "./records.ts";
import type { Delivery } from "./webhooks.ts";

const KEPT_MS = 3 * 24 * 3_600_000;

export const deliveryRoutes: Routes = {
  // Newest first. This list goes by cursor, not by page.
  "GET /app/hook/deliveries": (call) => {
    const { cursor, status } = Object.fromEntries(call.url.searchParams);
    const all = deliveriesOf(call).filter((delivery) => !status || succeeded(delivery) === (status === "success"));
    const rest = all.reverse().slice(all.findIndex(({ id }) => `v1_${id}` === cursor) + 1);
    const page = rest.slice(0, pageSize(call));
    const next = link(call, "next", "cursor", `v1_${page.at(-1)?.id}`);
    return new Reply(200, page.map(inBrief), rest.length > page.length ? { link: next } : {});
  },

  "GET /app/hook/deliveries/{id}": (call) => {
    const delivery = deliveryOf(call);
    const headers = { "X-GitHub-Delivery": delivery.guid, "X-GitHub-Event": delivery.event };
    return { ...inBrief(delivery), url: delivery.hook.url, request: { headers, payload: delivery.payload } };
  },

  "POST /app/hook/deliveries/{id}/attempts": (call) => {
    call.hub.webhooks.redeliver(deliveryOf(call));
    return new Reply(202, {});
  },
};

function deliveriesOf(call: Call): Delivery[] {
  const { hub } = call;
  const { hook } = appOf(call);
  return hub.webhooks.deliveries.filter(
    (each) => each.hook === hook && Date.parse(each.delivered_at) > hub.now() - KEPT_MS,
  );
}

function deliveryOf(call: Call): Delivery {
  return found(deliveriesOf(call).find(({ id }) => String(id) === call.params.id));
}

function succeeded({ status_code }: Delivery): boolean {
  return status_code >= 200 && status_code < 400;
}

function inBrief(delivery: Delivery) {
  const { hook, payload, ...fields } = delivery;
  const failure = fields.status_code ? `Invalid HTTP Response: ${fields.status_code}` : "failed to connect to host";
  return {
    ...fields,
    status: succeeded(delivery) ? "OK" : failure,
    duration: 0.01,
    action: payload.action ?? null,
    installation_id: (payload.installation as Node | undefined)?.id ?? null,
    repository_id: (payload.repository as Node | undefined)?.id ?? null,
  };
}
