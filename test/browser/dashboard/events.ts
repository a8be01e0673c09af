import { onTestFinished } from "vitest";
import { connectDatabase } from "../../../core/database/client.ts";
import { appendEvents } from "../../../core/tasks/event-log.ts";
import type { EventBody } from "../../../protocol/events.ts";
import { project } from "./project.ts";

/** Stores events for a task as its worker would, where no real run could make them in a test's time. */
export function eventWriter(taskId: string): (events: EventBody[]) => Promise<unknown> {
  const db = connectDatabase(project.drydock.env.DRYDOCK_DATABASE_URL);
  onTestFinished(() => db.$disconnect());
  return (events) => appendEvents(db, taskId, { events });
}
