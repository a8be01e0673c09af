// A backup is one gzip stream of sections: a header, then each table's rows as PostgreSQL's COPY writes them.
// A section is a run of pieces, each after its length, and ends with a length of zero.
import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { z } from "zod";
import { Failure, messageOf } from "../../core/failure.ts";

const MAGIC = Buffer.from("Drydock backup\n");
const LENGTH_BYTES = 4;
const MAX_PIECE_BYTES = 1 << 20;

export const Header = z.object({
  version: z.string(),
  madeAt: z.iso.datetime(),
  migrations: z.array(z.string()),
  /** Sealed, as in the database. With it, a key can be tried before anything is changed. */
  keyring: z.string().nullable(),
  tables: z.array(z.object({ name: z.string(), columns: z.array(z.string()) })),
  sequences: z.array(z.object({ name: z.string(), value: z.string() })),
});
export type Header = z.infer<typeof Header>;
export type Table = Header["tables"][number];

export async function* encode(header: Header, rowsOf: (table: Table) => AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  yield MAGIC;
  yield* section([Buffer.from(JSON.stringify(header))]);
  for (const table of header.tables) yield* section(rowsOf(table));
}

async function* section(chunks: AsyncIterable<Buffer> | Buffer[]): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) {
    for (let start = 0; start < chunk.length; start += MAX_PIECE_BYTES) {
      const piece = chunk.subarray(start, start + MAX_PIECE_BYTES);
      const length = Buffer.alloc(LENGTH_BYTES);
      length.writeUInt32BE(piece.length);
      yield Buffer.concat([length, piece]);
    }
  }
  yield Buffer.alloc(LENGTH_BYTES);
}

/** Reads a backup from start to end: the header, one `section` for each of its tables, and then `end`. */
export class Archive {
  private readonly chunks: AsyncIterator<Buffer>;
  private unread: Buffer = Buffer.alloc(0);

  constructor(path: string) {
    this.chunks = pipeline(createReadStream(path), createGunzip(), () => {})[Symbol.asyncIterator]();
  }

  /** Reads it all, which checks gzip's checksum too. */
  static async verify(path: string): Promise<Header> {
    const archive = new Archive(path);
    try {
      const header = await archive.header();
      for (const _table of header.tables) for await (const _piece of archive.section());
      await archive.end();
      return header;
    } catch (cause) {
      throw new Failure("bad_backup", `That is not a whole Drydock backup (${messageOf(cause)}). Nothing was changed.`);
    }
  }

  async header(): Promise<Header> {
    if (!MAGIC.equals(await this.take(MAGIC.length))) throw new Error("it starts like another kind of file");
    const json = await this.piece();
    await this.piece();
    return Header.parse(JSON.parse(String(json)));
  }

  async *section(): AsyncGenerator<Buffer> {
    for (let piece = await this.piece(); piece.length; piece = await this.piece()) yield piece;
  }

  async end(): Promise<void> {
    if (this.unread.length || !(await this.chunks.next()).done) throw new Error("it goes on after its end");
  }

  private async piece(): Promise<Buffer> {
    const length = (await this.take(LENGTH_BYTES)).readUInt32BE();
    if (length > MAX_PIECE_BYTES) throw new Error("it is damaged");
    return this.take(length);
  }

  private async take(length: number): Promise<Buffer> {
    while (this.unread.length < length) {
      const { done, value } = await this.chunks.next();
      if (done) throw new Error("it ends too soon");
      this.unread = Buffer.concat([this.unread, value]);
    }
    const taken = this.unread.subarray(0, length);
    this.unread = this.unread.subarray(length);
    return taken;
  }
}
