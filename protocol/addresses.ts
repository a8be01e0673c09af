import { type Api, api, type Operation } from "./api.ts";

/**
 * The API's table without its schemas. The build puts this value in place of this file (infra/build.mjs), so that
 * neither the dashboard nor the command line has to load zod to make a call.
 */
export default Object.fromEntries(
  Object.entries(api).map(([name, { method, path }]) => [name, { method, path }]),
) as Record<keyof Api, Pick<Operation, "method" | "path">>;
