import { createInterface } from "node:readline";
import type Docker from "dockerode";
import { z } from "zod";

type Report = (text: string) => void;

const ProgressLine = z.object({
  stream: z.string().optional(),
  status: z.string().optional(),
  errorDetail: z.object({ message: z.string() }).optional(),
});

/** The image's id, or undefined when the engine does not have it. */
export async function findImage(docker: Docker, name: string): Promise<string | undefined> {
  try {
    return (await docker.getImage(name).inspect()).Id;
  } catch (error) {
    if (error instanceof Error && "statusCode" in error && error.statusCode === 404) return undefined;
    throw error;
  }
}

export async function pull(docker: Docker, name: string, report: Report, abortSignal: AbortSignal): Promise<void> {
  // With neither tag nor digest, the engine would pull every tag.
  const reference = /:[^/]+$/.test(name) ? name : `${name}:latest`;
  await follow(await docker.pull(reference, { abortSignal }), report);
}

/** Waits for a pull, import or build. These answer 200 at once, and tell of a failure only in the stream. */
export async function follow(progress: NodeJS.ReadableStream, report: Report): Promise<void> {
  for await (const line of createInterface({ input: progress })) {
    if (!line) continue;
    const { stream, status, errorDetail } = ProgressLine.parse(JSON.parse(line));
    if (errorDetail) throw new Error(errorDetail.message);
    report(stream ?? status ?? "");
  }
}
