import { Command, InvalidArgumentError, Option } from "commander";

export const PEERS = {
  codex: "`docker run` + Codex CLI",
  pi: "`docker run` + pi",
  opencode: "`docker run` + opencode",
  sandcastle: "Sandcastle + Codex CLI",
};
export const SIDES = { drydock: "Drydock", "no-pool": "Drydock, no pool", ...PEERS };
export type SideName = keyof typeof SIDES;

/** In the order in which they run. Memory comes before the burst, which would grow Drydock's heap beforehand. */
const MEASURES = [
  "task",
  "memory",
  "burst",
  "floors",
  "cancel",
  "large",
  "restart",
  "long",
  "dashboard",
  "crowd",
  "stored",
  "features",
  "steady",
] as const;
export type MeasureName = (typeof MEASURES)[number];

export interface Options {
  sides: SideName[];
  measures: MeasureName[];
  rounds?: number;
  atOnce: number;
  files: number;
  longSteps: number;
  live: number;
  liveSeconds: number;
  storedTasks: number;
  steadyTasks: number;
}

export function readOptions(): Options {
  return new Command("npm run bench --")
    .description("Times Drydock and its peers on one scripted model and repository, and prints Markdown tables.")
    .addOption(someOf("--sides <names>", Object.keys(SIDES)))
    .addOption(someOf("--measures <names>", MEASURES))
    .option("--rounds <n>", "rounds of each measure (default: as many as fit its share of the time)", atLeast(1))
    .option("--at-once <n>", "tasks in memory and burst", atLeast(1), 16)
    .option("--files <n>", "files in the large repository", atLeast(1), 50_000)
    .option("--long-steps <n>", "steps in the long task", atLeast(50), 2000)
    .option("--live <n>", "sandboxes in crowd", atLeast(1), 200)
    .option("--live-seconds <n>", "how long all of them are at work", atLeast(6), 60)
    .option("--stored-tasks <n>", "tasks in stored, with ten events each", atLeast(2000), 100_000)
    .option("--steady-tasks <n>", "tasks in steady", atLeast(10), 1000)
    .parse()
    .opts();
}

function someOf(flags: string, names: readonly string[]): Option {
  return new Option(flags, `some of ${names.join(",")}`).default(names, "all").argParser((list) => {
    const given = list.split(",");
    const unknown = given.find((name) => !names.includes(name));
    if (unknown !== undefined) throw new InvalidArgumentError(`"${unknown}" is none of ${names.join(", ")}.`);
    return names.filter((name) => given.includes(name));
  });
}

function atLeast(least: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number, ${least} or more.`);
  };
}
