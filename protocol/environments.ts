import { z } from "zod";
import { Host, MAX_SETTINGS_BYTES, VariableName } from "./repo-settings.ts";

/** Shorter text turns up by chance in logs and files, so it can be neither masked nor searched for. */
export const MIN_SECRET_LENGTH = 8;

const OfRepository = z.object({ repo: z.string().trim().min(1).max(2000).describe("As in a task.") });

const SecretParams = z.object({ name: VariableName.max(200) });

const SecretValue = z
  .string()
  .max(32 << 10)
  .refine((value) => !/[\0\p{Surrogate}]/u.test(value), "A secret must be text, with no NUL character.")
  .refine(
    (value) => value.split(/[\r\n]/).some((line) => line.trim().length >= MIN_SECRET_LENGTH),
    `A secret needs ${MIN_SECRET_LENGTH} characters on one line, or it could not be told from other text.`,
  );

export const SavedEnvironment = z.object({
  settings: z.string().describe("YAML in the form of `.drydock.yml`, which is laid over that file."),
  secrets: z.array(z.object({ name: z.string(), updatedAt: z.iso.datetime() })),
});
export type SavedEnvironment = z.infer<typeof SavedEnvironment>;

export const environmentApi = {
  getEnvironment: {
    method: "GET",
    path: "/api/v1/environment",
    summary: "Read a repository's saved settings, and the names of its secrets. Values are never returned.",
    query: OfRepository,
    response: SavedEnvironment,
  },
  saveSettings: {
    method: "PUT",
    path: "/api/v1/environment/settings",
    summary: "Check and save a repository's settings. Empty text removes them.",
    query: OfRepository,
    body: z.object({ settings: z.string().max(MAX_SETTINGS_BYTES) }),
    response: SavedEnvironment,
  },
  allowHost: {
    method: "POST",
    path: "/api/v1/environment/allowed-hosts",
    summary: "Add a host to `network.allow` in a repository's saved settings.",
    query: OfRepository,
    body: z.object({ host: Host }),
    response: SavedEnvironment,
  },
  setSecret: {
    method: "PUT",
    path: "/api/v1/environment/secrets/:name",
    summary: "Save a secret, which a repository's set-up gets as a variable.",
    params: SecretParams,
    query: OfRepository,
    body: z.object({ value: SecretValue }),
    response: SavedEnvironment,
  },
  deleteSecret: {
    method: "DELETE",
    path: "/api/v1/environment/secrets/:name",
    summary: "Delete a secret.",
    params: SecretParams,
    query: OfRepository,
    response: SavedEnvironment,
  },
} as const;
