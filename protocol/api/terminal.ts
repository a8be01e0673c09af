import type { Operation } from "./operation.ts";

export const terminalApi = {} as const satisfies Record<string, Operation>;
