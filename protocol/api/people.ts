import { z } from "zod";
import type { Operation } from "./operation.ts";

export const Role = z.enum(["admin", "member", "viewer"]);
export type Role = z.infer<typeof Role>;

export const Me = z.object({ id: z.string(), login: z.string(), role: Role });
export type Me = z.infer<typeof Me>;

export const peopleApi = {
  getMe: {
    method: "GET",
    path: "/api/v1/me",
    summary: "See whom the token or the session stands for.",
    response: Me,
  },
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
