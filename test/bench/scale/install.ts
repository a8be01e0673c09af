import { type Drydock, launchDrydock } from "../../support/launch.ts";
import { type Model, startModel } from "../../support/model.ts";
import type { Environment } from "../../support/process.ts";
import { timed } from "../machine.ts";
import type { Stage } from "../stage.ts";

export const SCALE = "scale";

export const thousands = (count: number): string => count.toLocaleString("en");

/** Gives `measure` a new install, with default settings but for `env`, and so on its embedded PostgreSQL. */
export async function withInstall(
  { services }: Stage,
  env: Environment,
  measure: (drydock: Drydock, model: Model) => Promise<void>,
): Promise<void> {
  const model = await startModel();
  const defaults = { DRYDOCK_DATABASE_URL: undefined, DRYDOCK_POOL_SIZE: undefined };
  const drydock = await launchDrydock(services, { model, env: { ...defaults, ...env } });
  await measure(drydock, model).finally(() => Promise.all([drydock.close(), model.close()]));
}

/** Until the whole answer has been read. Any but a 2xx is a failure. */
export function timeRequest(drydock: Drydock, path: string, init?: RequestInit): Promise<number> {
  return timed(async () => {
    const response = await drydock.fetch(path, init);
    const body = await response.text();
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${body}`);
  });
}
