import { availableParallelism, cpus, release, totalmem } from "node:os";
import { ALONE, FLOOR } from "./alone.ts";
import { PACKAGES } from "./downloads.ts";
import { PEERS, SIDES, type SideName } from "./options.ts";
import { median, percentile } from "./results.ts";
import { SCALE } from "./scale/install.ts";
import { STEPS } from "./script.ts";
import type { Stage } from "./stage.ts";

/** The most that Drydock's median may be, as a share of the best peer's. */
const TARGETS: [row: string, side: SideName, atMost: number][] = [
  ["first", "drydock", 0.25],
  ["first", "no-pool", 1],
  ["step", "drydock", 0.75],
  ["whole", "drydock", 0.5],
  ["whole", "no-pool", 1],
  ["burst", "drydock", 0.5],
  ["memory", "drydock", 0.75],
];

export async function report(stage: Stage): Promise<string> {
  const { results } = stage;
  const ownRows = (side: string) => results.rowsOf(side).map((row) => [row, ...figures(results.samples(row, side))]);
  const busy = `The machine was not idle before ${results.busyRounds} of the rounds, so do not rely on these figures.`;
  return [
    await setting(stage),
    results.busyRounds > 0 ? `**${busy}**` : "",
    table("Against the best peer", ["Measure", "Median", "Best peer", "Ratio", "At most", "Met"], ratios(stage)),
    table("Every side", ["Measure", "Side", ...FIGURES], everySide(stage)),
    table("Drydock alone", ["Measure (ms)", ...FIGURES], ownRows(ALONE)),
    table("At scale", ["Measure", ...FIGURES], ownRows(SCALE)),
    table("Floors on this machine", ["Measure (ms)", ...FIGURES], ownRows(FLOOR)),
    results.problems.length > 0 ? `## Failed\n\n${results.problems.map((problem) => `- ${problem}`).join("\n")}` : "",
  ]
    .filter(Boolean)
    .join("\n\n");
}

async function setting({ docker }: Stage): Promise<string> {
  const { ServerVersion, Driver } = await docker.info();
  const { repository, ...peers } = PACKAGES;
  return [
    `- Machine: ${availableParallelism()} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Linux ${release()}`,
    `- Docker ${ServerVersion} (${Driver}), Node ${process.versions.node}`,
    `- Peers: ${Object.values(peers).join(", ")}`,
    `- Task: ${STEPS} shell steps and a stored result on ${repository}, with a model that takes no time`,
  ].join("\n");
}

function titles({ options }: Stage): Record<string, string> {
  return {
    first: "Submit to first model request (ms)",
    waiting: "Sandboxes waiting at submit",
    step: "Overhead per step (ms)",
    whole: "Whole task (ms)",
    burst: `${options.atOnce} at once, until the last ends (ms)`,
    memory: `Anonymous memory per task, ${options.atOnce} running (MB)`,
    servers: "Of that, the growth of Drydock and PostgreSQL (MB)",
  };
}

function ratios(stage: Stage): string[][] {
  return TARGETS.flatMap(([row, side, atMost]) => {
    const medianOf = (name: string) => median(stage.results.samples(row, name));
    const [best] = Object.keys(PEERS)
      .filter((name) => medianOf(name) > 0)
      .sort((a, b) => medianOf(a) - medianOf(b));
    if (!best || Number.isNaN(medianOf(side))) return [];
    const ratio = medianOf(side) / medianOf(best);
    const title = `${titles(stage)[row]}${side === "no-pool" ? ", no pool" : ""}`;
    const peer = `${format(medianOf(best))} (${best})`;
    return [
      [title, format(medianOf(side)), peer, `${ratio.toFixed(2)}x`, `${atMost}x`, ratio <= atMost ? "yes" : "no"],
    ];
  });
}

function everySide(stage: Stage): string[][] {
  return Object.entries(titles(stage)).flatMap(([row, title]) =>
    Object.entries(SIDES)
      .map(([name, label]) => ({ label, samples: stage.results.samples(row, name) }))
      .filter(({ samples }) => samples.length > 0)
      .map(({ label, samples }, index) => [index === 0 ? title : "", label, ...figures(samples)]),
  );
}

const FIGURES = ["Median", "95th percentile", "n"];

function figures(samples: number[]): string[] {
  return [format(median(samples)), format(percentile(samples, 0.95)), String(samples.length)];
}

function format(value: number): string {
  return value.toLocaleString("en", { maximumFractionDigits: value < 100 ? 1 : 0 });
}

function table(heading: string, columns: string[], rows: string[][]): string {
  if (rows.length === 0) return "";
  const lines = [columns, columns.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  return `## ${heading}\n\n${lines.join("\n")}`;
}
