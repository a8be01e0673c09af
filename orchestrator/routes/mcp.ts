import type { FastifyInstance } from "fastify";
import type { Core } from "../../core/core.ts";

export function mcpRoutes(app: FastifyInstance, core: Core): void {
  app.post(
    "/mcp",
    { schema: { summary: "The Model Context Protocol, over streamable HTTP." }, config: { access: "reader" } },
    async (request, reply) => {
      const { answerMcp } = await import("../mcp/server.ts");
      await answerMcp(core, request, reply);
    },
  );
  // The protocol's way to say that the server keeps no sessions and sends nothing unasked.
  app.route({
    method: ["GET", "DELETE"],
    url: "/mcp",
    schema: { hide: true },
    config: { access: "reader" },
    handler: (_request, reply) => reply.status(405).header("allow", "POST").send(),
  });
}
