import type Docker from "dockerode";
import { now } from "./machine.ts";
import type { Model } from "./model.ts";
import type { Script, ScriptOptions } from "./script.ts";

/** This catches a hang. The slowest peer needs minutes for many tasks at once. */
export const TASK_TIMEOUT_MS = 10 * 60_000;

/** Reads the counted file from a task's stored result. */
export type ReadResult = () => string;

/** One way to have an agent do a task in a container. */
export interface Side {
  /** Whether the agent has to commit for there to be a stored result. */
  needsCommit: boolean;
  /** From the submit call until the task has ended. Nothing else may happen in here, for this is what is timed. */
  run(prompt: string): Promise<ReadResult>;
  /** Its running containers. */
  containers(): Promise<Docker.Container[]>;
  /** Anonymous bytes of its servers on the host. */
  serverMemory?(): Promise<number>;
  /** Removes what ended tasks have left. */
  tidy?(): Promise<void>;
  close?(): Promise<unknown>;
}

export interface Outcome {
  script: Script;
  toFirstRequest: number;
  whole: number;
}

/** Submits `count` tasks at once. When the last has ended, checks that each did all its work. */
export async function runTasks(model: Model, side: Side, count: number, options?: ScriptOptions): Promise<Outcome[]> {
  const scripts = Array.from({ length: count }, () => model.script(side.needsCommit, options));
  const submitted = now();
  try {
    const ends = await Promise.all(
      scripts.map(async (script) => ({ script, readResult: await side.run(script.prompt), ended: now() })),
    );
    return ends.map(({ script, readResult, ended }) => {
      script.check(readResult);
      return { script, toFirstRequest: script.firstRequest - submitted, whole: ended - submitted };
    });
  } finally {
    await side.tidy?.();
  }
}

export async function runTask(model: Model, side: Side, options?: ScriptOptions): Promise<Outcome> {
  const [outcome] = await runTasks(model, side, 1, options);
  return outcome as Outcome;
}

/** Keeps `count` tasks waiting for the model's final answer until it is opened. */
export function barrier(count: number) {
  let open = () => {};
  let fill = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  const full = new Promise<void>((resolve) => {
    fill = resolve;
  });
  let waiting = 0;
  const hold = (): Promise<void> => {
    if (++waiting === count) fill();
    return opened;
  };
  return { hold, full, open };
}
