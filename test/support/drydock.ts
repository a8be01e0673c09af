import { inject } from "vitest";
import { type Drydock, type DrydockOptions, launchDrydock } from "./launch.ts";

export type { Drydock };

/** Starts the built product on the Docker engine and the PostgreSQL server of this test run. */
export function startDrydock(options?: DrydockOptions): Promise<Drydock> {
  const services = {
    dockerHost: inject("dockerHost"),
    databaseUrl: inject("databaseUrl"),
    baseImage: inject("baseImage"),
  };
  return launchDrydock(services, options);
}
