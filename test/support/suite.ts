import { afterAll } from "vitest";
import { startDrydock } from "./drydock.ts";
import { startModel } from "./model.ts";
import type { Environment } from "./process.ts";

/** A Drydock and a scripted model, which last until the end of the test file. */
export async function startSuite(env: Environment = {}) {
  const model = await startModel();
  afterAll(() => model.close());
  const drydock = await startDrydock({ model, env });
  afterAll(() => drydock.close());
  return { model, drydock };
}
