import type Docker from "dockerode";
import { z } from "zod";
import { readJsonLines } from "../../protocol/json-lines.ts";

const MAX_EVENT_LENGTH = 1 << 20;
const Event = z.object({ Actor: z.object({ Attributes: z.object({ name: z.string() }) }) });

/** Hears from the engine, on one stream for all containers with a label, whenever one runs out of memory. */
export class MemoryKills {
  private listening: AbortController | undefined;

  constructor(
    private readonly docker: Docker,
    private readonly label: string,
    private readonly onKill: (container: string) => void,
  ) {}

  /** Does nothing while the stream is open. It ends when the engine restarts, and the containers end with it. */
  listen(): void {
    if (this.listening) return;
    const listening = new AbortController();
    this.listening = listening;
    void this.read(listening.signal)
      .catch(() => {})
      .then(() => this.listening === listening && this.stop());
  }

  stop(): void {
    this.listening?.abort();
    this.listening = undefined;
  }

  private async read(abortSignal: AbortSignal): Promise<void> {
    const events = await this.docker.getEvents({ abortSignal, filters: { event: ["oom"], label: [this.label] } });
    for await (const event of readJsonLines(events as AsyncIterable<Buffer>, MAX_EVENT_LENGTH))
      this.onKill(Event.parse(event).Actor.Attributes.name);
  }
}
