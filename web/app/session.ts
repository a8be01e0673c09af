import { queryOptions, useMutation, useSuspenseQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { Client } from "../../protocol/client.ts";
import { Credential } from "../../protocol/connections.ts";
import type { Task } from "../../protocol/task.ts";
import { client, connectionsQuery, queries } from "../api/client.ts";

export const meQuery = queryOptions({
  queryKey: ["me"],
  queryFn: ({ signal }) => client.call("getMe", { signal }),
  staleTime: 60_000,
});

/** Who is signed in. It only decides what is offered: the server checks every call. */
export function useMe() {
  const { data: me } = useSuspenseQuery(meQuery);
  const isAdmin = me.role === "admin";
  const canWrite = me.role !== "viewer";
  const canChange = ({ submitter }: Pick<Task, "submitter">): boolean =>
    isAdmin || (canWrite && submitter === me.login);
  return { ...me, isAdmin, canWrite, canChange };
}

/** The token in a sign-in link, or in the link's `#…` alone. */
function tokenIn(link: string): string | undefined {
  const token = /#token=([^&\s]+)/.exec(link)?.[1];
  try {
    return token && decodeURIComponent(token);
  } catch {
    return token;
  }
}

/** Trades a token, from the address bar or from `submit`, for a session cookie. The token itself is never stored. */
export function useSignIn() {
  const [followingLink, setFollowingLink] = useState(() => tokenIn(location.hash) !== undefined);
  const { mutate, error, isPending } = useMutation({
    mutationFn: async (tokenOrLink: string) => {
      const token = Credential.parse(tokenIn(tokenOrLink) ?? tokenOrLink);
      await new Client(location.origin, token).call("signIn", {});
      queries.removeQueries(meQuery);
      await queries.invalidateQueries(connectionsQuery);
    },
    onSettled: () => setFollowingLink(false),
    gcTime: 0,
  });

  useEffect(() => {
    function followLink() {
      const link = location.hash;
      if (!tokenIn(link)) return;
      history.replaceState(null, "", location.pathname + location.search);
      mutate(link);
    }
    followLink();
    // A link pasted into a tab that is already here does not load the page again.
    addEventListener("hashchange", followLink);
    return () => removeEventListener("hashchange", followLink);
  }, [mutate]);

  return { submit: mutate, error, isPending, followingLink };
}

export function useSignOut() {
  return useMutation({
    mutationFn: () => client.call("signOut", {}),
    // Loading the page afresh drops all that it held in memory.
    onSuccess: () => location.assign("/"),
  });
}
