import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import type { IncomingHttpHeaders, ServerHttp2Stream } from "node:http2";
import { constants as os } from "node:os";
import { pipeline } from "node:stream/promises";
import type { Program } from "../../protocol/channel.ts";
import { STDERR_TAIL_BYTES } from "../../protocol/channel-rules.ts";
import { commandEnv } from "./process/env.ts";
import { kill, spawnCommand } from "./process/user.ts";

const NOT_FOUND = 127;

/** Joins a stream to a new program's stdin and stdout. The trailers say how it ended. */
export async function serveProgram(
  stream: ServerHttp2Stream,
  signal: AbortSignal,
  headers: IncomingHttpHeaders,
): Promise<void> {
  const { argv, env }: Program = JSON.parse(Buffer.from(String(headers.program), "base64").toString());
  const child = spawnCommand(argv, { ...commandEnv(), ...env }, "pipe") as ChildProcessWithoutNullStreams;
  const stop = (): void => void (child.pid && kill(-child.pid));
  signal.addEventListener("abort", stop);
  // Children that it leaves behind would hold its stdout open.
  child.once("exit", () => {
    signal.removeEventListener("abort", stop);
    stop();
  });

  let stderr = Buffer.alloc(0);
  const keep = (chunk: Buffer): void => {
    stderr = Buffer.concat([stderr, chunk]).subarray(-STDERR_TAIL_BYTES);
  };
  child.stderr.on("data", keep);
  const exitCode = once(child, "close").then(
    ([code, killedBy]): number => code ?? 128 + os.signals[killedBy as NodeJS.Signals],
    (error: Error) => {
      keep(Buffer.from(`${argv[0]} could not be started: ${error.message}`));
      return NOT_FOUND;
    },
  );

  stream.respond({}, { waitForTrailers: true });
  stream.once("wantTrailers", async () => {
    const trailers = { "exit-code": await exitCode, stderr: stderr.toString("base64") };
    if (!stream.destroyed) stream.sendTrailers(trailers);
  });
  // What the program no longer reads is dropped, so that no writer waits for it.
  const discard = (): void => void stream.unpipe().resume();
  stream.pipe(child.stdin).on("error", discard).on("close", discard);
  await pipeline(child.stdout, stream);
}
