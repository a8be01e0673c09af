import { z } from "zod";
import { Connections } from "./connections.ts";

const WatchedRepository = z.object({
  name: z.string(),
  mentions: z.boolean().describe("Whether mentions and the label start work."),
  reviewPulls: z.boolean().describe("Whether each new pull request gets a review."),
});

/** The dashboard's page to which GitHub sends the browser back, with `code` and `state`. */
export const APP_RETURN_PATH = "/settings/github";

export const githubApi = {
  startGitHubApp: {
    method: "POST",
    path: "/api/v1/github/manifest",
    summary: "Begin to create a GitHub App. The browser posts `manifest`, as a form field, to `action`.",
    body: z.strictObject({
      organization: z
        .string()
        .trim()
        .regex(/^[\w-]{1,39}$/, "That is not an organization's name.")
        .optional(),
    }),
    response: z.object({ action: z.string(), manifest: z.string() }),
  },
  finishGitHubApp: {
    method: "POST",
    path: "/api/v1/github/app",
    summary: "Trade the code that GitHub sent back for the App's keys, and save them.",
    body: z.strictObject({ code: z.string().regex(/^[\w-]{1,200}$/), state: z.string().max(500) }),
    response: Connections,
  },
  listGitHubRepositories: {
    method: "GET",
    path: "/api/v1/github/repositories",
    summary: "List the App's repositories, and those that were used with the token.",
    response: z.object({ items: z.array(WatchedRepository), delivery: z.enum(["webhooks", "polling"]) }),
  },
  watchRepository: {
    method: "PUT",
    path: "/api/v1/github/repositories",
    summary: "Add a repository, or change what Drydock does there.",
    body: WatchedRepository.extend({ name: z.string().trim().min(1).max(200) }),
    response: WatchedRepository,
  },
  listGitHubRequests: {
    method: "GET",
    path: "/api/v1/github/requests",
    summary: "List the latest requests from GitHub, each with its task or the reason why it started none.",
    response: z.object({
      items: z.array(
        z.object({
          repo: z.string(),
          thread: z.int(),
          login: z.string(),
          url: z.string(),
          taskId: z.string().nullable(),
          refusal: z.string().nullable(),
          at: z.iso.datetime(),
        }),
      ),
    }),
  },
} as const;
