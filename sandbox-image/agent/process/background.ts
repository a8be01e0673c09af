import { StringDecoder } from "node:string_decoder";
import { type StartedCommand, startCommand } from "./command.ts";
import { HeadAndTail } from "./head-and-tail.ts";

/** A command that goes on while the agent does other things. What it prints is kept, in fixed memory, until it is read. */
export class BackgroundCommand {
  readonly id: number;
  /** Set once the command and all that it started have ended. */
  exitCode: number | undefined;
  private readonly started: StartedCommand;
  private readonly over: Promise<void>;
  private text = "";
  private unread: HeadAndTail;

  constructor(
    readonly command: string,
    private readonly edgeBytes: number,
  ) {
    this.unread = this.collector();
    this.started = startCommand(["bash", "-c", command]);
    const { pid, reader, ended } = this.started;
    this.id = pid;
    // Only whole characters are kept, so that none is split between two readings.
    const decoder = new StringDecoder();
    reader.on("data", (chunk: Buffer) => this.unread.write(Buffer.from(decoder.write(chunk))));
    const closed = new Promise((resolve) => reader.on("close", resolve));
    this.over = Promise.all([ended.catch(() => 127), closed]).then(([exitCode]) => {
      this.exitCode = exitCode;
    });
  }

  /** Waits until it has ended, or the time is up. */
  wait(ms: number, signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const finish = (): void => {
        clearTimeout(timer);
        signal.removeEventListener("abort", finish);
        resolve();
      };
      const timer = setTimeout(finish, ms);
      signal.addEventListener("abort", finish);
      void this.over.then(finish);
    });
  }

  stop(): void {
    this.started.stop();
  }

  /** What it has printed since the last time. */
  read(): string {
    this.unread.end();
    const { text } = this;
    this.text = "";
    this.unread = this.collector();
    return text;
  }

  private collector(): HeadAndTail {
    return new HeadAndTail(this.edgeBytes, (text) => {
      this.text += text;
    });
  }
}
