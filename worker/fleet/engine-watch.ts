import { finished } from "node:stream/promises";
import type Docker from "dockerode";
import { pause } from "../../core/periodic.ts";

const RECONNECT_MS = 500;
const PING_DEADLINE_MS = 30_000;

/** Knows whether the Docker engine is there and when it last was not, from a stream that ends only when it does. */
export class EngineWatch {
  isUp = true;
  private downAt = 0;
  private listening = new AbortController();
  private readonly stopping = new AbortController();
  private readonly calls = new Set<(error: Error) => void>();
  private readonly loop: Promise<void>;

  constructor(private readonly docker: Docker) {
    // An engine that is shutting down refuses new connections, but answers on those that are kept alive.
    // It would seem to be up, and would start containers that it then loses track of.
    // Not by an agent: the client formats each request's options for its debug log, with every socket in them.
    Object.assign(docker.modem, { headers: { Connection: "close" } });
    this.trackCalls(docker.modem);
    this.loop = this.watch();
  }

  async wasDownSince(time: number): Promise<boolean> {
    if (this.isUp && !(await this.answers())) {
      this.noteOutage();
      this.listening.abort();
    }
    return !this.isUp || this.downAt >= time;
  }

  stop(): Promise<void> {
    this.stopping.abort();
    this.listening.abort();
    return this.loop;
  }

  /** The client waits for ever for an answer that was cut off half-way, and its job would hang with it. */
  private trackCalls(modem: Docker["modem"]): void {
    const dial = modem.dial.bind(modem);
    modem.dial = (request, callback) => {
      const settle = (error: Error | null, result?: unknown): void => {
        if (this.calls.delete(settle)) callback?.(error, result ?? null);
      };
      this.calls.add(settle);
      dial(request, settle);
    };
  }

  private async watch(): Promise<void> {
    do {
      this.listening = new AbortController();
      try {
        // No object has this label, so the stream stays empty.
        const filters = { label: ["drydock.nothing"] };
        const events = await this.docker.getEvents({ filters, abortSignal: this.listening.signal });
        this.isUp = true;
        await finished(events.resume());
      } catch {
        // It is the same outage, however the stream ends.
      }
      if (!this.stopping.signal.aborted) this.noteOutage();
    } while (await pause(RECONNECT_MS, this.stopping.signal));
  }

  private answers(): Promise<boolean> {
    const request = {
      path: "/_ping",
      method: "GET",
      statusCodes: { 200: true },
      abortSignal: AbortSignal.timeout(PING_DEADLINE_MS),
    };
    return new Promise((resolve) => this.docker.modem.dial(request, (error) => resolve(!error)));
  }

  private noteOutage(): void {
    this.isUp = false;
    this.downAt = Date.now();
    for (const settle of this.calls) settle(new Error("The Docker engine went away."));
  }
}
