// The orchestrator has no git, so all that a reviewer may ask for is stored with the result.
import type { Row, Transaction } from "../../core/database/client.ts";
import { writeArtifact } from "../../core/tasks/artifacts.ts";
import { imageTypeOf } from "../../protocol/image-types.ts";
import { OutputTooLarge } from "../git/git.ts";
import type { Mirror } from "../git/mirror.ts";
import type { Changes } from "./collect.ts";
import { type Diff, diffCommits, type FileRow } from "./diff.ts";

const MAX_IMAGE_BYTES = 5 << 20;
const MAX_TEXT_BYTES = 1 << 20;
const MAX_TOTAL_BYTES = 20 << 20;
const MAX_BLOBS = 1000;
const MAX_SINCE_RUN_BYTES = 20 << 20;
const NO_DIFF: Diff = { patch: Buffer.alloc(0), files: [] };

interface ForReview {
  diff: Diff;
  sinceRun: Diff;
  blobs: Map<string, Buffer>;
}

export async function gatherForReview(
  mirror: Mirror,
  { commit, diff }: Changes,
  parent: Row.Result | null,
): Promise<ForReview> {
  const sinceRun =
    commit && parent?.commit && commit !== parent.commit
      ? await diffCommits(mirror, parent.commit, commit, MAX_SINCE_RUN_BYTES).catch((error: unknown) =>
          error instanceof OutputTooLarge ? NO_DIFF : Promise.reject(error),
        )
      : NO_DIFF;
  const blobs = await mirror.readBlobs(await blobsToKeep(mirror, [...diff.files, ...sinceRun.files]));
  return { diff, sinceRun, blobs };
}

export async function storeForReview(
  tx: Transaction,
  resultId: string,
  { diff, sinceRun, blobs }: ForReview,
): Promise<void> {
  const files = [...diff.files, ...sinceRun.files].map((file, index) => ({
    ...file,
    resultId,
    index,
    sinceRun: index >= diff.files.length,
  }));
  if (files.length) await tx.changedFile.createMany({ data: files });
  if (blobs.size) {
    await tx.$executeRaw`
      INSERT INTO "Blob" ("resultId", id, bytes)
      SELECT ${resultId}, * FROM unnest(${[...blobs.keys()]}::text[], ${[...blobs.values()]}::bytea[])`;
  }
  await writeArtifact(tx, resultId, "patch", diff.patch);
  await writeArtifact(tx, resultId, "patchSinceRun", sinceRun.patch);
}

/** Both sides of each image, and then each text of which the patch shows only a part, as far as there is room. */
async function blobsToKeep(mirror: Mirror, files: FileRow[]): Promise<string[]> {
  const images = new Set(files.filter(imageTypeOf).flatMap(({ oldBlob, newBlob }) => [oldBlob, newBlob]));
  const texts = files.filter(({ binary, oldBlob }) => !binary && oldBlob).map(({ newBlob }) => newBlob);
  const wanted = [...new Set([...images, ...texts])].filter(Boolean).slice(0, MAX_BLOBS);
  if (!wanted.length) return [];

  const listing = await mirror.git(["cat-file", "--batch-check"], { input: `${wanted.join("\n")}\n` });
  const kept = [];
  let room = MAX_TOTAL_BYTES;
  for (const [, id = "", size] of listing.matchAll(/^(\w+) blob (\d+)$/gm)) {
    if (Number(size) > Math.min(room, images.has(id) ? MAX_IMAGE_BYTES : MAX_TEXT_BYTES)) continue;
    room -= Number(size);
    kept.push(id);
  }
  return kept;
}
