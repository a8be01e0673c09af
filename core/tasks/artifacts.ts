import type { Row, Transaction } from "../database/client.ts";

const CHUNK_BYTES = 1 << 20;

export interface Slice {
  offset: number;
  length: number;
}

/** Stores a result's bundle, patch or log in pieces, so that none has to be read whole. */
export async function writeArtifact(
  tx: Transaction,
  resultId: string,
  artifact: Row.Artifact,
  bytes: Uint8Array,
): Promise<void> {
  for (let index = 0; index * CHUNK_BYTES < bytes.length; index++) {
    const piece = bytes.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES);
    await tx.$executeRaw`
      INSERT INTO "Chunk" ("resultId", artifact, index, bytes)
      VALUES (${resultId}, ${artifact}::"Artifact", ${index}, ${piece})`;
  }
}

export async function* readArtifact(
  db: Transaction,
  resultId: string,
  artifact: Row.Artifact,
  { offset, length }: Slice = { offset: 0, length: Number.POSITIVE_INFINITY },
): AsyncGenerator<Uint8Array> {
  for (let position = offset; position < offset + length; ) {
    const within = position % CHUNK_BYTES;
    const wanted = Math.min(CHUNK_BYTES - within, offset + length - position);
    const [chunk] = await db.$queryRaw<{ bytes: Uint8Array }[]>`
      SELECT substring(bytes FROM ${within + 1}::int FOR ${wanted}::int) AS bytes FROM "Chunk"
      WHERE "resultId" = ${resultId} AND artifact = ${artifact}::"Artifact" AND index = ${Math.floor(position / CHUNK_BYTES)}`;
    if (chunk) yield chunk.bytes;
    if (chunk?.bytes.length !== wanted) return;
    position += wanted;
  }
}
