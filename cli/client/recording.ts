import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { Failure, messageOf } from "../../core/failure.ts";
import { readRecording } from "../../core/models/replay.ts";
import { NewTask } from "../../protocol/task.ts";
import { printJson, tell } from "./output.ts";
import { repositoryNamed, Server } from "./server.ts";
import { report, type WaitOptions } from "./wait.ts";

export async function exportTask(
  id: string,
  { output, attempt }: { output?: string; attempt?: number },
): Promise<void> {
  const server = new Server();
  const recording = await server.call("getRecording", { params: { id: await server.idOf(id) }, query: { attempt } });
  if (!output) return printJson(recording);
  await writeFile(output, `${JSON.stringify(recording, null, 2)}\n`, { flag: "wx" }).catch((error: unknown) => {
    throw new Failure("bad_file", `Cannot write ${output} (${messageOf(error)}).`);
  });
  tell(`Wrote ${output}.`);
}

/** The worker reads the file itself, so it must see it under the same path. */
export async function replay(file: string, options: WaitOptions & { repo?: string; hold?: boolean }): Promise<void> {
  const server = new Server();
  const path = resolve(file);
  const { task } = await readRecording(path);
  const recorded = NewTask.safeParse({
    repo: options.repo ? repositoryNamed(options.repo) : task?.repo,
    prompt: task?.messages[0],
    base: task?.base,
    mode: task?.mode,
    agent: task?.agent,
  }).data;
  if (!recorded) throw new Failure("bad_recording", `${file} does not say what to submit, as \`drydock export\` does.`);
  const body = { ...recorded, models: [`replay/${path}`], holdForReview: options.hold };
  await report(server, await server.call("createTask", { body }), options);
}
