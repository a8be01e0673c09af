import { EventEmitter, once } from "node:events";
import { MINUTE_MS, orAbort } from "../../core/deadline.ts";
import { Failure } from "../../core/failure.ts";
import { Relay, reasonFor, type TerminalPlace } from "../../core/terminal/relay.ts";
import { count, headline } from "../../core/text.ts";
import { OUTPUT_WINDOW_BYTES, type ToTerminal } from "../../protocol/terminal.ts";
import type { Channel } from "../sandbox/channel.ts";
import type { Worker } from "../worker.ts";
import { type Files, withTaskFiles } from "./files.ts";
import { Shell, type Size } from "./shell.ts";

/** As Base64 this still fits in a notification. */
const PIECE_BYTES = 5700;
const MAX_HOURS = 8;
const TEXT_LENGTH = 300;

/** One terminal, from the worker's claim until its sandbox is gone. */
export class TerminalSession {
  private readonly relay: Relay<"worker">;
  private readonly ended = new AbortController();
  private readonly heard = new EventEmitter<{ open: [TerminalPlace]; input: []; shown: [] }>();
  private size: Size = { columns: 80, rows: 24 };
  private shell: Shell | undefined;
  private unshownBytes = 0;

  constructor(
    private readonly worker: Worker,
    id: string,
  ) {
    this.relay = new Relay(worker.core.databaseUrl, id, "worker");
    this.relay.signal.addEventListener("abort", () => this.ended.abort(this.relay.signal.reason));
  }

  end(reason: string): void {
    this.ended.abort(new Failure("terminal_ended", reason));
  }

  /** Returns at once if another worker was first. */
  async serve(): Promise<void> {
    const { relay, worker } = this;
    const { signal } = this.ended;
    try {
      const isMine = await relay.connect((message) => {
        if (message.type === "open") this.heard.emit("open", message);
        else if (message.type === "close") this.end("It was closed.");
        else this.obey(message);
      });
      if (!isMine) return;
      const [[place]] = await Promise.all([once(this.heard, "open", { signal }), relay.send({ type: "claimed" })]);
      const tell = (type: "step" | "warning", text: string): void =>
        void relay.send({ type, text: headline(text, TEXT_LENGTH) });
      await withTaskFiles(worker, place, { signal, tell }, (channel, files) => this.converse(channel, files));
      await relay.send({ type: "ended", reason: "The shell has exited." });
    } catch (error) {
      await relay.send({ type: "ended", reason: reasonFor(signal.aborted ? signal.reason : error, worker.core.log) });
    } finally {
      this.ended.abort();
      await relay.close();
    }
  }

  private obey(message: ToTerminal): void {
    if (message.type === "input") {
      this.shell?.type(message.text);
      this.heard.emit("input");
    } else if (message.type === "resize") {
      this.size = message;
      this.shell?.resize(message);
    } else {
      this.unshownBytes = Math.max(0, this.unshownBytes - message.bytes);
      this.heard.emit("shown");
    }
  }

  private async converse(channel: Channel, files: Files): Promise<void> {
    const { signal } = this.ended;
    const minutes = this.worker.core.config.terminalIdleMinutes;
    const idle = setTimeout(
      () => this.end(`Nothing was typed for ${count(minutes, "minute")}.`),
      Math.min(minutes, MAX_HOURS * 60) * MINUTE_MS,
    );
    // A program can make the browser's terminal answer it, which looks like typing.
    const limit = setTimeout(() => this.end(`It was open for ${MAX_HOURS} hours.`), MAX_HOURS * 60 * MINUTE_MS);
    this.heard.on("input", () => idle.refresh());
    try {
      const { size } = this;
      const shell = new Shell(channel, size, signal);
      for await (const chunk of shell.program as AsyncIterable<Buffer>) {
        // Its first prompt shows that there is a terminal to resize.
        if (!this.shell) {
          this.shell = shell;
          if (this.size !== size) shell.resize(this.size);
          await this.relay.send({ type: "ready", ...files });
        }
        await this.show(chunk);
      }
      if (!this.shell) throw new Failure("terminal_failed", `The shell did not start. ${shell.program.ending?.stderr}`);
    } finally {
      clearTimeout(idle);
      clearTimeout(limit);
    }
  }

  private async show(output: Buffer): Promise<void> {
    for (let offset = 0; offset < output.length; offset += PIECE_BYTES) {
      while (this.unshownBytes >= OUTPUT_WINDOW_BYTES) await orAbort(once(this.heard, "shown"), this.ended.signal);
      const piece = output.subarray(offset, offset + PIECE_BYTES);
      this.unshownBytes += piece.length;
      await this.relay.send({ type: "output", base64: piece.toString("base64") });
    }
  }
}
