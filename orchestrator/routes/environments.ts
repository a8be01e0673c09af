import type { FastifyInstance } from "fastify";
import type { Core } from "../../core/core.ts";
import { route } from "./route.ts";

export function environmentRoutes(app: FastifyInstance, { db }: Core): void {
  route(app, "listRepositories", "user", async () => ({
    items: await db.repository.findMany({
      where: { kind: { not: "demo" } },
      orderBy: { usedAt: "desc" },
      select: { name: true },
      take: 200,
    }),
  }));
}
