import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const require = createRequire(import.meta.url);
const root = dirname(require.resolve("drydock/package.json"));

export const { version }: { version: string } = require("drydock/package.json");

/** A file that ships with Drydock. The same from source and from the bundle. */
export function packagePath(...segments: string[]): string {
  return join(root, ...segments);
}
