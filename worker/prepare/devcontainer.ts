import { parse } from "jsonc-parser";
import { quote } from "shell-quote";
import { z } from "zod";
import { ImageName, type RepoSettings, VariableName } from "../../protocol/repo-settings.ts";
import { orNothing } from "./detect/project.ts";

export const DEVCONTAINER_FILES = [".devcontainer/devcontainer.json", ".devcontainer.json"];

/** A line for the shell, a program with its arguments, or several of either by name. */
const One = z.union([z.string(), z.array(z.string()).transform((argv) => quote(argv))]);
const Command = z
  .union([One.transform((one) => [one]), z.record(z.string(), One).transform((named) => Object.values(named))])
  .catch([]);

const DevContainer = z.object({
  image: ImageName,
  containerEnv: z.record(VariableName, z.string()).catch({}),
  onCreateCommand: Command,
  updateContentCommand: Command,
  postCreateCommand: Command,
});

/** The settings that a devcontainer.json implies. None where it builds its image, as its commands are for that one. */
export function devcontainerSettings(text: string): RepoSettings | undefined {
  const json = orNothing(() => parse(text.replaceAll(/\$\{containerWorkspaceFolder\}/g, "/workspace")));
  const config = DevContainer.safeParse(json).data;
  if (!config) return undefined;
  const commands = [config.onCreateCommand, config.updateContentCommand, config.postCreateCommand].flat();
  // Each starts in the workspace, whatever the one before did.
  const setup = commands.filter((command) => command.trim()).map((command) => `(${command}\n)`);
  return {
    image: config.image,
    // The editor's own variables, such as those of the user's machine, have no value here.
    env: Object.fromEntries(Object.entries(config.containerEnv).filter(([, value]) => !value.includes("${"))),
    ...(setup.length ? { setup } : {}),
  };
}
