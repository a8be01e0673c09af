// Node 20 cannot run TypeScript, so the benchmark is bundled first.
import { isAbsolute } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "rolldown";

const file = "test/output/bench.mjs";
await build({
  input: "test/bench/main.ts",
  platform: "node",
  external: (id) => !id.startsWith(".") && !isAbsolute(id),
  output: { file, codeSplitting: false },
});
await import(pathToFileURL(file).href);
