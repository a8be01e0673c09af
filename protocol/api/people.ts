import { z } from "zod";
import type { Operation } from "./operation.ts";

export const peopleApi = {
  signIn: {
    method: "POST",
    path: "/api/v1/session",
    summary: "Trade the bearer token for a browser's session cookie.",
    response: z.object({}),
  },
  signOut: {
    method: "DELETE",
    path: "/api/v1/session",
    summary: "End the browser's session.",
    response: z.object({}),
  },
} as const satisfies Record<string, Operation>;
