// `npm run bench`. Tables go to stdout and progress to stderr. `-- --help` lists the options.
import { isLinux } from "../../infra/processes.ts";
import { cancel, floors, large, long, restart } from "./alone.ts";
import { burst, memory, task } from "./compared.ts";
import { dashboard } from "./dashboard/main.ts";
import { type MeasureName, readOptions } from "./options.ts";
import { report } from "./report.ts";
import { crowd } from "./scale/crowd.ts";
import { features } from "./scale/features.ts";
import { steady } from "./scale/steady.ts";
import { stored } from "./scale/stored.ts";
import { type Stage, setStage } from "./stage.ts";

type Measure = (stage: Stage) => Promise<void>;
const MEASURES: Record<MeasureName, Measure> = {
  task,
  memory,
  burst,
  floors,
  cancel,
  large,
  restart,
  long,
  dashboard,
  crowd,
  stored,
  features,
  steady,
};

const options = readOptions();
if (!isLinux) throw new Error("The benchmark needs Linux: it reads /proc, and its containers run this machine's Node.");

const cleanups: (() => unknown)[] = [];
const interrupted = new Promise<void>((resolve) => process.on("SIGINT", () => resolve()));

try {
  const stage = await Promise.race([measureAll(), interrupted]);
  if (stage) console.log(`\n${await report(stage)}\n\nThe run took ${Math.round(process.uptime())} s.`);
  process.exitCode = stage?.results.problems.length === 0 ? 0 : 1;
} finally {
  for (let cleanup = cleanups.pop(); cleanup; cleanup = cleanups.pop()) {
    await Promise.resolve().then(cleanup).catch(console.error);
  }
}
// An interrupted measure would go on.
process.exit();

async function measureAll(): Promise<Stage> {
  const stage = await setStage(options, (cleanup) => cleanups.push(cleanup));
  for (const name of options.measures) await stage.results.attempt(name, () => MEASURES[name](stage));
  return stage;
}
