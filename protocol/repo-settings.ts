import { z } from "zod";

export const SETTINGS_FILES = [".drydock.yml", ".drydock.yaml"];

const Text = z.string().refine((text) => !text.includes("\0"), "holds a NUL character");

/** One command or script, or a list of them. `none` stands for no command at all. */
const Commands = z
  .union([Text, z.array(Text)], { error: 'must be a command or a list of commands. Quote one that holds ": "' })
  .transform((given) => [given].flat().map((command) => command.trim()))
  .transform((commands) => commands.filter((command) => command && command.toLowerCase() !== "none"));

const Host = z
  .string()
  .toLowerCase()
  .regex(/^(\*\.)?[a-z\d_]([a-z\d_.-]*[a-z\d])?$/, "must be a host's name, such as example.com or *.example.com");

/** The contents of `.drydock.yml`. Every scalar in it is read as text. */
export const RepoSettings = z.strictObject(
  {
    setup: Commands.optional(),
    refresh: Commands.optional(),
    start: Commands.optional(),
    test: Commands.optional(),
    test_changed: Commands.optional(),
    reports: z
      .union([Text.transform((glob) => [glob]), z.array(Text)], { error: "must be a path or a list of paths" })
      .optional(),
    checks: z
      .record(z.string().regex(/^[\w -]{1,40}$/), Commands, { error: "must be lines of name: command" })
      .optional(),
    env: z
      .record(z.string().regex(/^[A-Za-z_]\w*$/), Text, {
        error: (issue) => (issue.code === "invalid_key" ? "is no variable's name" : "must be lines of NAME: value"),
      })
      .optional(),
    network: z
      .strictObject(
        { allow: z.array(Host, { error: "must be a list of hosts" }).optional() },
        { error: "must hold allow" },
      )
      .optional(),
  },
  { error: "must be lines of key: value" },
);
export type RepoSettings = z.infer<typeof RepoSettings>;
