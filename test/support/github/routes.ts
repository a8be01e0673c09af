import { appRoutes } from "./apps.ts";
import { checkRoutes, logRoutes } from "./checks.ts";
import { commentRoutes } from "./comments.ts";
import { deliveryRoutes } from "./deliveries.ts";
import { graphqlRoutes } from "./graphql.ts";
import { type Call, matchRoute, notFound, type Routes } from "./http.ts";
import { issueRoutes } from "./issues.ts";
import { manifestFormRoutes, manifestRoutes } from "./manifests.ts";
import { mergeRoutes } from "./merging.ts";
import { oauthRoutes } from "./oauth.ts";
import { pullRoutes } from "./pulls.ts";
import { reactionRoutes } from "./reactions.ts";
import { repositoryRoutes } from "./repositories.ts";
import { reviewCommentRoutes } from "./review-comments.ts";
import { reviewRoutes } from "./reviews.ts";
import { statusRoutes } from "./statuses.ts";

// The first fit wins, so "issues/comments" comes before "issues/{number}".
export const apiRoutes: Routes = {
  ...repositoryRoutes,
  ...commentRoutes,
  ...issueRoutes,
  ...reviewCommentRoutes,
  ...reviewRoutes,
  ...pullRoutes,
  ...mergeRoutes,
  ...reactionRoutes,
  ...checkRoutes,
  ...statusRoutes,
  ...manifestRoutes,
  ...appRoutes,
  ...deliveryRoutes,
  ...graphqlRoutes,
};

/** Outside the API: these take no token, and have no prefix on Enterprise Server. */
export const webRoutes: Routes = { ...manifestFormRoutes, ...oauthRoutes, ...logRoutes };

/** Runs the handler for `line`, such as "GET /user". */
export function dispatch(routes: Routes, line: string, call: Omit<Call, "params">): unknown {
  for (const [route, handle] of Object.entries(routes)) {
    const params = matchRoute(route, line);
    if (params) return handle({ ...call, params });
  }
  throw notFound();
}
