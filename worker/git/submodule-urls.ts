// A submodule's URL was written by whoever can commit, not by an admin. This decides how it may be reached.
import { posix } from "node:path";
import { parseRepository } from "../../core/tasks/repositories.ts";

export interface Place {
  url: string;
  /**
   * `own` is this machine or the repository's own host, reached as the repository is. `github` gets the token.
   * `anonymous` is one of those hosts with no credential. `public` gets no credential and no private address.
   */
  access: "own" | "github" | "anonymous" | "public";
  /** On GitHub, `owner/name`. */
  name?: string;
}

const MAX_URL_LENGTH = 1000;
const SCP_STYLE = /^((?:\w[\w.-]*@)?\w[\w.-]*):(?![:/]{2}|:)(.*)$/;

export function isLocal(url: string): boolean {
  return /^(\/|file:)/.test(url);
}

function asUrl(text: string): URL | null {
  const [, authority, path = ""] = (!isLocal(text) && SCP_STYLE.exec(text)) || [];
  return URL.parse(authority ? `ssh://${authority}/${path.replace(/^\//, "")}` : text);
}

/** As git does it: the parent's URL counts as a folder. The host stays, however far up it goes. */
function resolveRelative(parent: string, relative: string): string {
  const [, origin = "", path = ""] = /^(\w+:\/\/[^/]*|[^/:]+:|)(.*)$/.exec(parent) ?? [];
  return origin + posix.join(path, relative).replace(/\/$/, "");
}

/** Where a submodule of `parent` is, within the repository `root`. Throws the reason if it is not to be fetched. */
export function locate(written: string, parent: Place, root: Place, github: URL): Place {
  const url = /^\.\.?\//.test(written) ? resolveRelative(parent.url, written) : written;
  if (/[\p{Cc}\\]/u.test(url)) throw new Error("Its URL holds a control character or a backslash.");
  if (url.length > MAX_URL_LENGTH) throw new Error(`Its URL is longer than ${MAX_URL_LENGTH} characters.`);
  if (isLocal(url)) {
    if (isLocal(parent.url)) return { url, access: "own" };
    throw new Error("Its URL is a local path, which only a local repository may name.");
  }
  const parsed = asUrl(url);
  if (!parsed?.host || !["https:", "http:", "ssh:", "git:"].includes(parsed.protocol))
    throw new Error("Its URL is not one for HTTP, SSH or git.");
  if (parsed.password) throw new Error("Its URL holds a password.");

  if (parent.access !== "public") {
    if (parsed.host === github.host && (root.access === "github" || isLocal(root.url))) {
      const { kind, name } = parseRepository(`${github.origin}${parsed.pathname}`, github.host);
      if (kind === "github") return { url: `${github.origin}/${name}.git`, access: "github", name };
    } else if (root.access === "own" && parsed.host === asUrl(root.url)?.host) {
      // As it was parsed, so that git cannot read another host out of it. The short form has no such room.
      return { url: SCP_STYLE.test(url) ? url : parsed.href, access: "own" };
    }
  }
  // Only HTTP can go through the proxy that checks addresses.
  return { url: overHttp(parsed), access: "public" };
}

/** Hosts serve what is public under the same path there. */
function overHttp({ protocol, origin, hostname, pathname }: URL): string {
  return (protocol.startsWith("http") ? origin : `https://${hostname}`) + pathname;
}

/** Whether it would be fetched with the server's own access, and is another repository than `root`. */
export function needsApproval({ url, access }: Place, root: Place): boolean {
  const plain = (text: string): string => text.replace(/\.git$/, "");
  return access !== "public" && plain(url) !== plain(root.url);
}

/** Where someone with no credentials would find it. For a local path, nowhere. */
export function withoutCredentials({ url, name }: Place): Place | undefined {
  const parsed = isLocal(url) ? null : asUrl(url);
  return parsed ? { url: parsed.protocol === "git:" ? url : overHttp(parsed), access: "anonymous", name } : undefined;
}
