import type { FastifyInstance } from "fastify";
import {
  deleteAutomation,
  findAutomation,
  getAutomation,
  listAutomations,
  renewSecret,
  saveAutomation,
  switchAutomation,
} from "../../core/automations/automations.ts";
import { getBatch, listBatches } from "../../core/automations/batch-views.ts";
import { createBatch, startTasks } from "../../core/automations/batches.ts";
import { fire } from "../../core/automations/firing.ts";
import { checkSchedule, nextTimes } from "../../core/automations/schedule.ts";
import type { Core } from "../../core/core.ts";
import { route } from "../routes/route.ts";
import { Clock } from "./clock.ts";
import { webhookRoute } from "./webhook.ts";

const PREVIEWED = 3;

/** Serves automations and batches, and keeps the schedules for as long as the server listens. */
export async function automationRoutes(app: FastifyInstance, core: Core): Promise<void> {
  const clock = new Clock(core);
  app.addHook("onListen", async () => clock.start());
  app.addHook("onClose", () => clock.stop());
  const rescheduled = <Value>(change: Promise<Value>): Promise<Value> => change.finally(() => clock.sync());

  route(app, "createBatch", "user", async ({ actor, body, headers }) =>
    getBatch(core, actor, await createBatch(core, actor, body, headers["idempotency-key"]?.toString() || undefined)),
  );
  route(app, "listBatches", "user", ({ actor, query }) => listBatches(core, actor, query));
  route(app, "getBatch", "user", ({ actor, params }) => getBatch(core, actor, params.batchId));

  route(app, "listAutomations", "user", async ({ actor }) => ({ items: await listAutomations(core, actor) }));
  route(app, "getAutomation", "user", ({ actor, params }) => getAutomation(core, actor, params.automationId));
  route(app, "createAutomation", "user", ({ actor, body }) => rescheduled(saveAutomation(core, actor, body)));
  route(app, "changeAutomation", "user", ({ actor, params, body }) =>
    rescheduled(saveAutomation(core, actor, body, params.automationId)),
  );
  route(app, "switchAutomation", "user", ({ actor, params, body }) =>
    rescheduled(switchAutomation(core, actor, params.automationId, body.enabled)),
  );
  route(app, "deleteAutomation", "user", async ({ actor, params }) => {
    await rescheduled(deleteAutomation(core, actor, params.automationId));
    return {};
  });
  route(app, "renewAutomationSecret", "user", ({ actor, params }) => renewSecret(core, actor, params.automationId));
  route(app, "runAutomation", "user", async ({ actor, params }) => {
    const { id } = await findAutomation(core, actor, params.automationId);
    const { batch } = await fire(core, id, { kind: "person" });
    await startTasks(core, batch);
    return getBatch(core, actor, batch.id);
  });
  route(app, "previewSchedule", "user", async ({ query }) => ({
    times: nextTimes(checkSchedule(query, core.config.scheduleMinSeconds), new Date(), PREVIEWED).map((at) =>
      at.toISOString(),
    ),
  }));

  await app.register(async (webhooks) => webhookRoute(webhooks, core));
}
