import type { FastifyInstance } from "fastify";
import type { Core } from "../../core/core.ts";

export function terminalRoutes(_app: FastifyInstance, _core: Core): void {}
