import type { Operation } from "./operation.ts";

export const workersApi = {} as const satisfies Record<string, Operation>;
