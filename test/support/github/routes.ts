import { graphqlRoutes } from "./graphql.ts";
import { type Call, matchRoute, notFound, type Routes } from "./http.ts";
import { pullRoutes } from "./pulls.ts";
import { repositoryRoutes } from "./repositories.ts";

const routes: Routes = { ...repositoryRoutes, ...pullRoutes, ...graphqlRoutes };

/** Runs the first handler that fits `line`, such as "GET /user". */
export function dispatch(line: string, call: Omit<Call, "params">): unknown {
  for (const [route, handle] of Object.entries(routes)) {
    const params = matchRoute(route, line);
    if (params) return handle({ ...call, params });
  }
  throw notFound();
}
