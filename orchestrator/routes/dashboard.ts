import fastifyStatic from "@fastify/static";
import type { FastifyInstance } from "fastify";
import { Failure } from "../../core/failure.ts";
import { packagePath } from "../../core/package.ts";

export async function dashboardRoutes(app: FastifyInstance): Promise<void> {
  await app.register(async (files) => {
    files.addHook("onRoute", (route) => {
      route.config = { ...route.config, access: "page" };
    });
    await files.register(fastifyStatic, {
      root: packagePath("dist", "web"),
      preCompressed: true,
      // An asset's name holds a hash of its contents.
      setHeaders: (reply, path) =>
        path.includes("/web/assets/") && reply.header("cache-control", "max-age=31536000, immutable"),
    });

    // Any other address that is not a call is one of the dashboard's pages.
    files.setNotFoundHandler((request, reply) => {
      const [path = ""] = request.url.split("?");
      if (["GET", "HEAD"].includes(request.method) && !/^\/(api|assets)\//.test(path))
        return reply.sendFile("index.html");
      throw new Failure("not_found", `There is nothing at ${request.method} ${path}.`);
    });
  });
}
