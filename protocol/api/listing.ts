import { Task } from "../task.ts";
import { type Operation, page, pageQuery } from "./operation.ts";

export const listingApi = {
  listTasks: {
    method: "GET",
    path: "/api/v1/tasks",
    summary: "List tasks, newest first.",
    query: pageQuery(50, 200),
    response: page(Task),
  },
} as const satisfies Record<string, Operation>;
