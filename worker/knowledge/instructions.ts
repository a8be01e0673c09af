import type { ContextFile } from "../../protocol/events.ts";
import { type Call, pathsOf, repositoryPath } from "../../protocol/tool-calls.ts";
import type { Capability } from "../run/tool.ts";
import { type InstructionFile, type Instructions, MAX_INSTRUCTION_BYTES } from "./instruction-files.ts";

const MAX_COMMAND_WORDS = 500;

/** The root's instructions go into the prompt. A deeper folder's are added to the result of a call that touches it. */
export function instructionsCapability(all: Instructions[], onLoad: (files: ContextFile[]) => void): Capability {
  const root = all.find(({ folder }) => !folder);
  const nested = all.filter(({ folder }) => folder);
  const announced = new Set<string>();

  return {
    guidance: root && render(root),
    files: root?.files.map(listed),
    async annotate(call, isKnown) {
      const touched = nested.length ? placesIn(call) : [];
      let added = "";
      for (const instructions of nested.filter(({ folder }) => touched.some((path) => path.startsWith(folder)))) {
        // What does not fit now comes with the next call that touches it.
        if (added.length >= MAX_INSTRUCTION_BYTES / 2) break;
        const text = render(instructions);
        if (isKnown(text)) continue;
        added += `\n\n${text}`;
        if (!announced.has(instructions.folder)) onLoad(instructions.files.map(listed));
        announced.add(instructions.folder);
      }
      return added.trimStart() || undefined;
    },
  };
}

/** Each ends in a slash, so that a folder lies within itself. Many models read and edit by commands alone. */
function placesIn(call: Call): string[] {
  const { command }: Record<string, unknown> = Object(call.input);
  const words = typeof command === "string" ? command.split(/[\s"'`;|&<>()=]+/, MAX_COMMAND_WORDS) : [];
  return [...pathsOf(call).map(({ path }) => path), ...words.map(repositoryPath)].map((path) => `${path}/`);
}

function render({ folder, files }: Instructions): string {
  const scope = folder ? `Instructions for ${folder}, which win over those for folders above it` : "Instructions";
  return files
    .map(
      ({ path, text, isCut }) => `# ${scope}: ${path}\n${text}${isCut ? "\n[Cut. Read the file for the rest.]" : ""}`,
    )
    .join("\n\n");
}

function listed({ path, text, isCut }: InstructionFile): ContextFile {
  if (!isCut) return { kind: "instructions", name: path, state: "loaded" };
  const detail = `A folder's instructions and those above it share ${MAX_INSTRUCTION_BYTES >> 10} KB.`;
  return { kind: "instructions", name: path, state: text ? "cut" : "skipped", detail };
}
