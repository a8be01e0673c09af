import { onTestFinished } from "vitest";
import { connectDatabase } from "../../../core/database/client.ts";
import { appendEvents } from "../../../core/tasks/event-log.ts";
import type { EventBody } from "../../../protocol/events.ts";
import { project } from "./project.ts";

/** Stores events for a task as its worker would, where no real run could make them in a test's time. */
export function eventWriter(taskId: string): (events: EventBody[], attempt?: number) => Promise<unknown> {
  const db = connectDatabase(project.drydock.env.DRYDOCK_DATABASE_URL);
  onTestFinished(() => db.$disconnect());
  return (events, number) => appendEvents(db, taskId, { events, attempt: number && { id: 0, number } });
}
