import type { Operation } from "./operation.ts";

export const knowledgeApi = {} as const satisfies Record<string, Operation>;
