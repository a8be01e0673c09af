import { MutationCache, notifyManager, QueryCache, QueryClient, queryOptions } from "@tanstack/react-query";
import { Client, RequestError } from "../../protocol/client.ts";

// By default the page hears of a change after a timer, and a switch that was just clicked is drawn unchanged first.
notifyManager.setScheduler(queueMicrotask);

export const client = new Client(location.origin);

/** Doubles as the check that the browser is signed in. */
export const connectionsQuery = queryOptions({
  queryKey: ["connections"],
  queryFn: ({ signal }) => client.call("getConnections", { signal }),
});

export const queries = new QueryClient({
  queryCache: new QueryCache({
    onError: (error, query) => {
      if (isSignedOut(error) && query.queryKey[0] !== connectionsQuery.queryKey[0]) checkSession();
    },
  }),
  mutationCache: new MutationCache({
    onError: (error) => {
      if (isSignedOut(error)) checkSession();
    },
  }),
  // The server is often on this very machine, so a browser that is "offline" may well reach it.
  defaultOptions: {
    queries: {
      networkMode: "always",
      refetchOnWindowFocus: false,
      retry: (failures, error) => failures < 2 && !(error instanceof RequestError && error.status < 500),
    },
    mutations: { networkMode: "always" },
  },
});

export function checkSession(): void {
  void queries.invalidateQueries(connectionsQuery, { cancelRefetch: false });
}

export function isSignedOut(error: unknown): boolean {
  return error instanceof RequestError && error.status === 401;
}

/** The cause of a failed call, in words for a person. */
export function explain(error: unknown): string {
  // This is all that `fetch` says about a server that does not answer.
  if (error instanceof TypeError) return "Drydock did not answer. Check that it is running, then try again.";
  return error instanceof Error ? error.message : String(error);
}
