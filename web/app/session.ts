import { queryOptions, useMutation, useSuspenseQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { Client } from "../../protocol/client.ts";
import { SIGN_IN_RETURN_PATH } from "../../protocol/sign-in.ts";
import type { Task } from "../../protocol/task.ts";
import { client, queries } from "../api/client.ts";

/** Where the browser was when it left for GitHub. */
const RETURN_TO = "drydock.return-to";

export const meQuery = queryOptions({
  queryKey: ["me"],
  queryFn: ({ signal }) => client.call("getMe", { signal }),
  staleTime: 60_000,
});

export const signInOptionsQuery = queryOptions({
  queryKey: ["sign-in options"],
  queryFn: ({ signal }) => client.call("getSignInOptions", { signal }),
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

export function isSignInLink(): boolean {
  return tokenIn(location.hash) !== undefined || location.pathname === SIGN_IN_RETURN_PATH;
}

async function signInWithToken(tokenOrLink: string): Promise<void> {
  const token = (tokenIn(tokenOrLink) ?? tokenOrLink).trim();
  if (!/^[!-~]+$/.test(token)) throw new Error("A token has no spaces and only ASCII characters.");
  await new Client(location.origin, token).call("signIn", {});
}

async function signInWithGitHub(answer: URLSearchParams): Promise<void> {
  const [code, state] = [answer.get("code"), answer.get("state")];
  if (!code || !state) throw new Error(answer.get("error_description") ?? "GitHub did not sign you in.");
  await client.call("signInWithGitHub", { body: { code, state } });
}

export async function leaveForGitHub(): Promise<void> {
  const { url } = await client.call("startGitHubSignIn", {});
  sessionStorage.setItem(RETURN_TO, location.href);
  location.assign(url);
}

/** Trades a token or GitHub's answer, from the address bar or from `submit`, for a session cookie. Neither is stored. */
export function useSignIn() {
  const [followingLink, setFollowingLink] = useState(isSignInLink);
  const { mutate, error, isPending } = useMutation({
    mutationFn: async (proof: string | URLSearchParams) => {
      await (typeof proof === "string" ? signInWithToken(proof) : signInWithGitHub(proof));
      // Whatever was asked before, answered or still on its way, was asked as someone else.
      await queries.resetQueries();
    },
    onSettled: () => setFollowingLink(false),
    gcTime: 0,
  });

  useEffect(() => {
    function followLink() {
      const { pathname, search, hash } = location;
      if (pathname === SIGN_IN_RETURN_PATH) {
        history.replaceState(null, "", sessionStorage.getItem(RETURN_TO) ?? "/");
        mutate(new URLSearchParams(search));
      } else if (tokenIn(hash)) {
        history.replaceState(null, "", pathname + search);
        mutate(hash);
      }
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
