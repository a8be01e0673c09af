import { writeFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { join } from "node:path";
import { execa } from "execa";
import { GIT_ENV } from "../git.ts";
import { grants, hasRole } from "./access.ts";
import { followBranches } from "./branches.ts";
import { Reply } from "./http.ts";
import type { Hub } from "./hub.ts";
import type { Actor } from "./records.ts";

export const GIT_PATH = /^\/([^/]+\/[^/]+?)(?:\.git)?(\/info\/refs|\/git-upload-pack|\/git-receive-pack)$/;

const WORKFLOW_REFUSALS = {
  person: "refusing to allow a Personal Access Token to create or update workflow `%s` without `workflow` scope",
  app: "refusing to allow a GitHub App to create or update workflow `%s` without `workflows` permission",
};

// Only a proc-receive hook can put its own words after "[remote rejected]", where GitHub has them. It talks in
// packets: four hex digits of length, then the text. "0000" ends a list.
const WORKFLOW_GUARD = `#!/bin/sh
receive() {
  while size=$((0x$(dd bs=1 count=4 2>/dev/null))) && [ $size -gt 0 ]; do
    dd bs=1 count=$((size - 4)) 2>/dev/null && echo
  done
}
send() { printf '%04x%s' $((\${#1} + 4)) "$1"; }

receive >/dev/null; send version=1; printf 0000
commands=$(receive)
echo "$commands" | while read -r old new ref; do
  file=$(git log --format= --name-only "$new" --not --branches -- .github/workflows 2>/dev/null | head -n 1)
  if [ -n "$file" ]; then send "ng $ref $(printf "$REFUSAL" "$file")"; else send "ok $ref"; send "option fall-through"; fi
done
printf 0000
`;

/** Git's smart HTTP, by the real `git http-backend`, behind GitHub's checks. */
export async function serveGit(hub: Hub, request: IncomingMessage, url: URL, body: Buffer): Promise<Reply> {
  const [, fullName = "", endpoint = ""] = GIT_PATH.exec(url.pathname) ?? [];
  const isPush = url.href.endsWith("git-receive-pack");
  const { repo, actor } = admit(hub, request.headers.authorization, fullName, isPush);

  const config = ["uploadpack.allowAnySHA1InWant=true", "uploadpack.allowFilter=true", "receive.hideRefs=refs/pull"];
  if (isPush && !actor?.permissions.workflows) {
    writeFileSync(join(repo.git.path, "proc-receive"), WORKFLOW_GUARD, { mode: 0o755 });
    config.push("receive.procReceiveRefs=refs/heads", `core.hooksPath=${repo.git.path}`);
  }
  const { stdout } = await execa("git", [...config.flatMap((setting) => ["-c", setting]), "http-backend"], {
    input: body,
    encoding: "buffer",
    stripFinalNewline: false,
    reject: false,
    extendEnv: false,
    env: {
      ...GIT_ENV,
      GIT_PROJECT_ROOT: repo.git.path,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: request.headers["git-protocol"]?.toString(),
      PATH_INFO: endpoint,
      QUERY_STRING: url.search.slice(1),
      REQUEST_METHOD: request.method,
      REMOTE_USER: actor?.user.login,
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
      REFUSAL: actor?.grant ? WORKFLOW_REFUSALS.app : WORKFLOW_REFUSALS.person,
    },
  });
  if (actor && endpoint === "/git-receive-pack") followBranches(hub, repo, actor.user);
  return fromCgi(Buffer.from(stdout));
}

export function admit(hub: Hub, authorization: string | undefined, fullName: string, isPush: boolean) {
  const actor = authorization ? basicActor(hub, authorization) : undefined;
  const repo = hub.repository(fullName);
  if (!repo || !hasRole(repo, actor, "read")) throw actor ? new Reply(404, "Repository not found.") : challenge("");
  if (!isPush && !repo.info.private) return { repo, actor };
  if (!actor) throw challenge("No anonymous write access.");
  const level = isPush ? "write" : "read";
  if (grants(actor.permissions, level, "contents") && hasRole(repo, actor, level)) return { repo, actor };
  const denial = `Permission to ${repo.info.full_name}.git denied to ${actor.user.login}.`;
  throw new Reply(403, repo.info.private ? "Write access to repository not granted." : denial);
}

/** Git takes the token as a password only: "Bearer" is refused here, though the API accepts it. */
function basicActor(hub: Hub, authorization: string): Actor {
  const [, encoded = ""] = /^basic (.+)$/i.exec(authorization) ?? [];
  const [, password = ""] = Buffer.from(encoded, "base64").toString().split(":");
  const actor = hub.actor(password);
  if (actor) return actor;
  throw challenge("Invalid username or token. Password authentication is not supported for Git operations.");
}

function challenge(message: string): Reply {
  return new Reply(401, message, { "www-authenticate": 'Basic realm="GitHub"' });
}

function fromCgi(output: Buffer): Reply {
  const end = output.indexOf("\r\n\r\n");
  const lines = output.subarray(0, end).toString().toLowerCase().split("\r\n");
  const { status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
  return new Reply(Number.parseInt(status, 10), output.subarray(end + 4), headers);
}
