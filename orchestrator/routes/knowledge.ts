import type { FastifyInstance } from "fastify";
import type { Core } from "../../core/core.ts";

export function knowledgeRoutes(_app: FastifyInstance, _core: Core): void {}
