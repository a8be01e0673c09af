import { z } from "zod";

export const environmentApi = {
  listRepositories: {
    method: "GET",
    path: "/api/v1/repositories",
    summary: "List the repositories that tasks have used, latest first.",
    response: z.object({ items: z.array(z.object({ name: z.string() })) }),
  },
} as const;
