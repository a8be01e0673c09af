import { z } from "zod";

export const SETTINGS_FILES = [".drydock.yml", ".drydock.yaml"];
export const MAX_SETTINGS_BYTES = 64 << 10;

const Text = z.string().refine((text) => !text.includes("\0"), "holds a NUL character");

/** One command or script, or a list of them. `none` stands for no command at all. */
const Commands = z
  .union([Text, z.array(Text)], { error: 'must be a command or a list of commands. Quote one that holds ": "' })
  .transform((given) => [given].flat().map((command) => command.trim()))
  .transform((commands) => commands.filter((command) => command && command.toLowerCase() !== "none"));

/** A list of names, which may also stand on one line, or be `none`. */
function names(item: z.ZodType<string, string>, what: string) {
  return z
    .union([z.string(), z.array(z.string())], { error: `must be a list of ${what}` })
    .transform((given) => (typeof given === "string" ? given.split(/[\s,]+/) : given.map((name) => name.trim())))
    .transform((list) => list.filter((name) => name && name.toLowerCase() !== "none"))
    .pipe(z.array(item));
}

export const Host = z
  .string()
  .toLowerCase()
  .max(253, "is too long for a host's name")
  .regex(/^(\*\.)?[a-z\d_]([a-z\d_.-]*[a-z\d])?$/, "must be a host's name, such as example.com or *.example.com");

export const VariableName = z.string().regex(/^[A-Za-z_]\w*$/, "is no variable's name");

const NO_IMAGE = "must be an image's name, such as python:3.13";
export const ImageName = z
  .string({ error: NO_IMAGE })
  .trim()
  .regex(/^(?!.*\.\.)[a-z\d][\w.:/@-]{0,400}$/i, NO_IMAGE);

const PackageName = z.string().regex(/^[a-z\d][\w.+:=~-]*$/i, "must be a package's name, such as libpq-dev");

const Patterns = z
  .union([Text.transform((pattern) => [pattern]), z.array(Text)], { error: "must be a pattern or a list of patterns" })
  .transform((list) => list.map((pattern) => pattern.trim()).filter(Boolean));

const Rules = z.strictObject(
  { deny: Patterns.optional(), ask: Patterns.optional(), allow: Patterns.optional() },
  { error: "must hold deny, ask or allow" },
);

export type RuleLists = Required<z.infer<typeof Rules>>;
export type RepoRules = Record<"commands" | "paths", RuleLists>;

/** The rules of several layers of settings, which add up. */
export function rulesOf(...layers: RepoSettings[]): RepoRules {
  const lists = (kind: keyof RepoRules): RuleLists => {
    const all = (verdict: keyof RuleLists): string[] => layers.flatMap((layer) => layer[kind]?.[verdict] ?? []);
    return { deny: all("deny"), ask: all("ask"), allow: all("allow") };
  };
  return { commands: lists("commands"), paths: lists("paths") };
}

/** The contents of `.drydock.yml`. Every scalar in it is read as text. */
export const RepoSettings = z.strictObject(
  {
    image: ImageName.optional().describe("A Linux image with glibc and bash, or none for Drydock's own."),
    packages: names(PackageName, "packages").optional().describe("System packages, installed before setup."),
    setup: Commands.optional().describe("Installs dependencies, with network and secrets. Its result is cached."),
    refresh: Commands.optional().describe("Rebuilds what depends on the source, offline, after each checkout."),
    start: Commands.optional().describe("Starts services in the background, offline, in each sandbox."),
    test: Commands.optional().describe("Runs the tests, offline."),
    test_changed: Commands.optional().describe("A narrower test command, which gets the changed files."),
    reports: z
      .union([Text.transform((glob) => [glob]), z.array(Text)], { error: "must be a path or a list of paths" })
      .optional()
      .describe("JUnit or TAP files that the test command writes."),
    checks: z
      .record(z.string().regex(/^[\w -]{1,40}$/), Commands, { error: "must be lines of name: command" })
      .optional()
      .describe("Further commands by name, such as a linter."),
    env: z
      .record(VariableName, z.string({ error: "must be text" }).pipe(Text), {
        error: (issue) => (issue.code === "invalid_key" ? "is no variable's name" : "must be lines of NAME: value"),
      })
      .optional()
      .describe("Variables for every command. Not for secrets."),
    approve_packages: names(Text, "names")
      .optional()
      .describe("Packages that the agent may add without asking. * stands for any text."),
    commands: Rules.optional().describe("Commands that the agent may not run, or must ask for. * stands for any text."),
    paths: Rules.optional().describe("Paths, as in .gitignore, whose changes are dropped or wait for a person."),
    network: z
      .strictObject(
        { allow: names(Host, "hosts").optional().describe("Hosts that the agent may reach.") },
        { error: "must hold allow" },
      )
      .optional(),
  },
  { error: "must be lines of key: value" },
);
export type RepoSettings = z.infer<typeof RepoSettings>;
