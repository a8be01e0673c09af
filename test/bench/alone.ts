// The measures that have no peer: Drydock's own, and the floors of this machine. Each row has its title here.
import { once } from "node:events";
import { execa } from "execa";
import { createRepo } from "../support/git.ts";
import type { Drydock } from "../support/launch.ts";
import { NOTHING_TO_RUN } from "./downloads.ts";
import { drydockSide, follow } from "./drydock.ts";
import { now, timed } from "./machine.ts";
import { median } from "./results.ts";
import { type Share, takeTurns } from "./rounds.ts";
import type { Step } from "./script.ts";
import { barrier, runTask } from "./side.ts";
import type { Stage } from "./stage.ts";

export const ALONE = "alone";
export const FLOOR = "floor";

const FEW: Share = { rounds: 5, seconds: 8 };
const ONCE: Share = { rounds: 1, seconds: 0 };
/** One step's time is mostly noise, so this many stand for it. */
const WINDOW = 20;

const BASH_SPAWNS = `for (let i = 0; i < 20; i++) {
  const started = performance.now();
  child_process.execFileSync("bash", ["-c", ":"], { stdio: ["ignore", "pipe", "pipe"] });
  process.stdout.write(performance.now() - started + "\\n");
}`;

export async function floors(stage: Stage): Promise<void> {
  const { docker, results } = stage;
  await takeTurns(stage, "floors", FEW, new Map([[FLOOR, await stage.common()]]), async (Image) => {
    const started = now();
    const HostConfig = { NetworkMode: "none" };
    const container = await docker.createContainer({ Image, Cmd: ["node", "-p", "0"], HostConfig });
    try {
      const output = await container.attach({ stream: true, stdout: true });
      const [printed] = await Promise.all([once(output, "data").then(now), container.start()]);
      results.add("A bare container with no network, to Node's first line", FLOOR, printed - started);
    } finally {
      await container.remove({ force: true });
    }
    // From a small process, which forks faster than this one.
    const { stdout } = await execa(process.execPath, ["-e", BASH_SPAWNS], { lines: true });
    results.add("One bash spawn", FLOOR, ...stdout.map(Number));
  });
}

export function cancel(stage: Stage): Promise<void> {
  return repeat(stage, "cancel", FEW, async (drydock) => {
    const { hold, full, open } = barrier(1);
    const { id } = await drydock.submit(stage.repo, stage.model.script(false, { steps: 1, hold }).prompt);
    const cancelled = follow(drydock, id, "cancelled").then(now).finally(open);
    await Promise.race([full, cancelled]);
    const asked = now();
    const [ended] = await Promise.all([cancelled, drydock.cancel(id)]);
    stage.results.add("Cancel to `cancelled`, with one step's work to store", ALONE, ended - asked);
  });
}

export function restart(stage: Stage): Promise<void> {
  return repeat(stage, "restart", { rounds: 3, seconds: 10 }, async (drydock) => {
    await drydock.stop();
    stage.results.add("A second start until `/healthz`, polled every 50 ms", ALONE, await timed(drydock.restart));
  });
}

export async function large(stage: Stage): Promise<void> {
  const { model, options, results } = stage;
  const files = Array.from({ length: options.files }, (_, n) => [
    `packages/${Math.floor(n / 1000)}/${Math.floor(n / 50) % 20}/${n}.js`,
    `export const value${n} = ${n};\n`.repeat(20),
  ]);
  const repo = createRepo({ ...Object.fromEntries(files), ...NOTHING_TO_RUN });
  const measure = (state: string) => async (drydock: Drydock) => {
    const { toFirstRequest, whole } = await runTask(model, drydockSide(drydock, repo));
    const title = `${options.files.toLocaleString("en")} files, ${state}`;
    results.add(`${title}: to the first model request`, ALONE, toFirstRequest);
    results.add(`${title}: whole task`, ALONE, whole);
  };
  await repeat({ ...stage, options: { ...options, rounds: 1 } }, "large, cold", ONCE, measure("cold"));
  await repeat(stage, "large, warm", { rounds: 3, seconds: 10 }, measure("warm"));
}

export function long(stage: Stage): Promise<void> {
  const { model, options, results } = stage;
  const steps = options.longSteps;
  const spans: Record<string, (step: Step) => number> = {
    "the model's answer to the tool having run": ({ asked, ran }) => ran - asked,
    "from there to the next request's first byte": ({ ran, reported }) => reported - ran,
  };
  return repeat(stage, "long", ONCE, async (drydock) => {
    await drydock.restart({ DRYDOCK_MAX_STEPS: String(2 * steps), DRYDOCK_MAX_TOKENS: "2000000000" });
    const side = drydockSide(drydock, stage.repo);
    // Or the early steps would run on code that is not yet compiled, and flatter the late ones.
    await runTask(model, side, { steps: Math.ceil(steps / 20) });
    const { script, whole } = await runTask(model, side, { steps });

    const title = `${steps.toLocaleString("en")} steps`;
    results.add(`${title}: whole task`, ALONE, whole);
    for (const [span, lengthOf] of Object.entries(spans)) {
      const lengths = script.steps.map(lengthOf);
      const [early, late] = [lengths.slice(10, 10 + WINDOW), lengths.slice(-WINDOW)];
      results.add(`${title}, ${span}: steps 11 to 30`, ALONE, ...early);
      results.add(`${title}, ${span}: the last ${WINDOW}`, ALONE, ...late);
      results.add(`${title}, ${span}: last ÷ early (a ratio; at most 2)`, ALONE, median(late) / median(early));
    }
  });
}

/** On the Drydock with default settings, if that side was chosen. */
function repeat(stage: Stage, measure: string, share: Share, turn: (drydock: Drydock) => Promise<void>): Promise<void> {
  return takeTurns(stage, measure, share, new Map(stage.drydock && [["drydock", stage.drydock]]), turn);
}
