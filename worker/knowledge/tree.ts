import { posix } from "node:path";
import type { Mirror } from "../git/mirror.ts";

/** The files of one commit, as text. */
export interface Tree {
  paths: string[];
  /** Those of the files that exist and are text, with LF line ends. Links that stay inside the commit are followed. */
  read(paths: string[]): Promise<Map<string, string>>;
  /** Where a path leads, if it is a link. */
  target(path: string): Promise<string | undefined>;
}

export async function openTree(mirror: Mirror, commit: string): Promise<Tree> {
  const files = await mirror.listFiles(commit);
  return {
    paths: files.map(({ path }) => path),
    async read(paths) {
      const contents = await mirror.readFiles(commit, paths);
      const texts = Array.from(contents, ([path, bytes]) => [path, decode(bytes)] as const);
      return new Map(texts.filter(([, text]) => !text.includes("\0")));
    },
    async target(path) {
      const id = files.find((file) => file.path === path)?.id;
      const link = id && (await mirror.readBlobs([id])).get(id);
      return link ? posix.join(posix.dirname(path), link.toString(), ".") : undefined;
    },
  };
}

/** Windows PowerShell saves UTF-16. */
function decode(bytes: Buffer): string {
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)];
  return new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, "\n");
}

/** The whole characters within the first `maxBytes` of UTF-8. It is a copy, so a cache of it holds no more than that. */
export function firstBytes(text: string, maxBytes: number): string {
  return new TextDecoder().decode(Buffer.from(text.slice(0, maxBytes)).subarray(0, maxBytes), { stream: true });
}
