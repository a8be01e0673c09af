import { MINUTE_MS, withDeadline } from "../../core/deadline.ts";
import { Failure } from "../../core/failure.ts";
import type { Script } from "../../protocol/channel.ts";
import type { CallOptions, Channel } from "./channel.ts";
import { Masker } from "./masking.ts";
import { wantsNetwork } from "./offline.ts";

const QUOTED_LOG_LENGTH = 1500;

/** Who can stop the commands, and who gets their output. */
export interface Watcher {
  signal: AbortSignal;
  onOutput(text: string): void;
}

export interface ScriptOptions extends Watcher {
  minutes: number;
  masker?: Masker;
}

export interface ScriptRun {
  /** Null if it ran out of time. */
  exitCode: number | null;
  log: string;
}

class OutOfTime extends Error {}

export function runScript(channel: Channel, script: Script, options: ScriptOptions): Promise<ScriptRun> {
  return watch(script.commands, options, (callOptions) => channel.call("run", script, callOptions));
}

async function watch(
  commands: string[],
  { minutes, signal, onOutput, masker = new Masker([]) }: ScriptOptions,
  call: (options: CallOptions) => Promise<{ exitCode: number }>,
): Promise<ScriptRun> {
  let log = "";
  const record = (text: string): void => {
    log += text;
    if (text) onOutput(text);
  };
  onOutput(masker.end(commands.map((command) => `$ ${command}\n`).join("")));
  const run = (limit: AbortSignal) => call({ signal: limit, onOutput: (text) => record(masker.write(text)) });
  const { exitCode } = await withDeadline(signal, minutes * MINUTE_MS, () => new OutOfTime(), run).catch(
    (error: unknown) => (error instanceof OutOfTime ? { exitCode: null } : Promise.reject(error)),
  );
  record(masker.end());
  return { exitCode, log };
}

/** One of the commands that make a sandbox ready did not succeed. */
export class ScriptFailure extends Failure {
  /** Set where the environment is to blame, and not the commit. It says what to do. */
  environmentFault: string | undefined;

  constructor(
    readonly setting: string,
    readonly run: ScriptRun,
    minutes: number,
  ) {
    const how = run.exitCode === null ? `took longer than ${minutes} minutes` : `failed with exit code ${run.exitCode}`;
    const log = run.log.trim().slice(-QUOTED_LOG_LENGTH);
    super(
      `${setting}_failed`,
      `The ${setting} command ${how}. Set or mend ${setting} in .drydock.yml, then retry.${log && `\n${log}`}`,
    );
    const line = setting !== "setup" && wantsNetwork(run.log);
    if (line) this.environmentFault = `The ${setting} command needs the network, which only setup has: ${line}`;
  }
}

/** Runs `setup`, `refresh` or `start`. What it exports holds for everything after it. */
export async function runRequired(
  channel: Channel,
  setting: string,
  commands: string[],
  options: ScriptOptions,
): Promise<void> {
  if (!commands.length) return;
  const run = await runScript(channel, { commands, keepExports: true }, options);
  if (run.exitCode !== 0) throw new ScriptFailure(setting, run, options.minutes);
}

/** Runs the script of the kit that carries out `image` or `packages`. */
export async function runAsRoot(
  channel: Channel,
  setting: string,
  argv: string[],
  options: ScriptOptions,
): Promise<void> {
  const run = await watch([argv.join(" ")], options, (callOptions) => channel.call("runAsRoot", argv, callOptions));
  if (run.exitCode !== 0) throw new ScriptFailure(setting, run, options.minutes);
}
