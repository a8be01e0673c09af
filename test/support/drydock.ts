import { inject } from "vitest";
import { type Drydock, type DrydockOptions, launchDrydock } from "./launch.ts";
import type { Services } from "./services.ts";

export type { Drydock };

/** Starts the built product on the Docker engine and the PostgreSQL server of this test run. */
export function startDrydock(options?: DrydockOptions): Promise<Drydock> {
  return launchDrydock(testServices(), options);
}

export function testServices(): Services {
  return {
    dockerHost: inject("dockerHost"),
    databaseUrl: inject("databaseUrl"),
    baseImage: inject("baseImage"),
    thrift: {
      // A test ends before optimised code would have paid for its compiling.
      nodeFlags: ["--no-opt", "--no-wasm-tier-up", "--no-wasm-dynamic-tiering"],
      env: { PIP_INDEX_URL: inject("pipIndex") },
    },
  };
}
