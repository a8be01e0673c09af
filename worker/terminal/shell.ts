import { finished } from "node:stream/promises";
import pLimit from "p-limit";
import { Failure } from "../../core/failure.ts";
import type { Channel } from "../sandbox/channel.ts";
import type { RunningProgram } from "../sandbox/program.ts";

const MAX_UNREAD_BYTES = 1 << 20;
const TTY_FILE = "/var/lib/drydock/terminal";

export interface Size {
  columns: number;
  rows: number;
}

/** Bash on a real pseudo-terminal, which the kit's `script` makes. */
export class Shell {
  readonly program: RunningProgram;
  private readonly resizing = pLimit(1);

  constructor(
    private readonly channel: Channel,
    private size: Size,
    private readonly signal: AbortSignal,
  ) {
    const command = `tty > ${TTY_FILE}; stty rows ${size.rows} cols ${size.columns}; exec bash`;
    const argv = ["script", "--quiet", "--command", command, "/dev/null"];
    this.program = channel.spawn({ argv, env: { TERM: "xterm-256color", SHELL: "/bin/bash" } }, signal);
  }

  type(text: string): void {
    if (this.program.writableLength > MAX_UNREAD_BYTES)
      this.program.destroy(new Failure("terminal_flooded", "Too much was typed that no program read."));
    else if (this.program.writable) this.program.write(text);
  }

  /** Of the sizes that come while a window is dragged, only the latest is set. */
  resize(size: Size): void {
    this.size = size;
    if (this.resizing.pendingCount) return;
    this.resizing(() => {
      const command = `stty -F "$(cat ${TTY_FILE})" rows ${this.size.rows} cols ${this.size.columns}`;
      return finished(this.channel.spawn({ argv: ["sh", "-c", command] }, this.signal).resume());
    }).catch(() => {}); // Whatever stops this stops the shell too, which then says why.
  }
}
