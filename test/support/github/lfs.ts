import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { lfsPath, pointerTo, storeInLfs } from "../lfs.ts";
import { admit } from "./git-http.ts";
import { Reply } from "./http.ts";
import type { Hub } from "./hub.ts";

export const LFS_PATH = /^\/([^/]+\/[^/]+)\.git\/info\/lfs\/objects\/batch$|^\/lfs-storage\/([\w-]+)$/;
const MEDIA_TYPE = { "content-type": "application/vnd.git-lfs+json" };

/** As on GitHub, content moves through links that are their own permission. */
const links = new Map<string, { repo: { path: string }; oid: string; method: string }>();

/** The batch API of Git LFS, with the basic transfer. */
export function serveLfs(hub: Hub, request: IncomingMessage, url: URL, body: Buffer): Reply {
  const [, fullName = "", link] = LFS_PATH.exec(url.pathname) ?? [];
  if (link) return transfer(link, request, body);

  const { operation, objects } = JSON.parse(body.toString());
  const isUpload = operation === "upload";
  const repo = admit(hub, request.headers.authorization, fullName, isUpload).repo.git;
  const answers = objects.map(({ oid, size }) => {
    const isThere = existsSync(lfsPath(repo, oid));
    if (isUpload && isThere) return { oid, size };
    if (!isUpload && !isThere)
      return { oid, size, error: { code: 404, message: "Object does not exist on the server" } };
    const key = randomUUID();
    links.set(key, { repo, oid, method: isUpload ? "PUT" : "GET" });
    return { oid, size, authenticated: true, actions: { [operation]: { href: `${hub.url}/lfs-storage/${key}` } } };
  });
  return new Reply(200, { transfer: "basic", objects: answers }, MEDIA_TYPE);
}

function transfer(key: string, { method }: IncomingMessage, body: Buffer): Reply {
  const link = links.get(key);
  if (!link || link.method !== method) return new Reply(403, "Request has expired");
  if (method === "GET") return new Reply(200, readFileSync(lfsPath(link.repo, link.oid)));
  if (!pointerTo(body).includes(link.oid)) return new Reply(400, "The content does not match its id");
  storeInLfs(link.repo, body);
  return new Reply(200);
}
