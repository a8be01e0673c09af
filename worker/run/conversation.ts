import type { z } from "zod";
import type { Database, Row } from "../../core/database/client.ts";
import type { ToolCall } from "../../core/models/reply.ts";
import { callsIn, type Entry, readTranscript, transcriptOf } from "../../core/transcript/entries.ts";
import type { HeldJob } from "../jobs/held-job.ts";
import { Clock } from "./clock.ts";
import { Thread } from "./thread.ts";

const NOT_RUN = "This call was not run, or not to its end: a person declined it, or the run was cut short.";

/** An attempt's transcript, after those of the runs that it continues. It only ever grows. */
export class Conversation {
  readonly main: Thread;
  readonly clock: Clock;
  /** Where this attempt's own entries begin. */
  readonly inherited: number;
  /** The last message from a person that the model has been given. */
  readUpTo: number;
  /** Messages that came while a subagent was at work. */
  private readonly unread: Row.Message[] = [];

  private constructor(
    private readonly db: Database,
    readonly job: HeldJob,
    readonly entries: Entry[],
  ) {
    this.inherited = job.run.parent?.transcriptLength ?? 0;
    this.readUpTo = entries.reduce((last, entry) => (entry.type === "prompt" && entry.messageId) || last, 0);
    this.clock = new Clock(entries.slice(this.inherited).at(-1)?.atMs ?? 0);
    this.main = new Thread(this, undefined);
  }

  static async load(db: Database, job: HeldJob): Promise<Conversation> {
    const entries =
      job.wasTakenOver && job.attempt ? readTranscript(db, job.attempt.id) : transcriptOf(db, job.run.parent);
    const conversation = new Conversation(db, job, await entries);
    const { main, inherited } = conversation;
    if (!job.run.permits && (main.lastReplyAt ?? 0) < inherited) main.abandonCalls(NOT_RUN);
    return conversation;
  }

  /** Whether this attempt has added an entry of one of these types. */
  hasOwn(...types: Entry["type"][]): boolean {
    return this.entries.slice(this.inherited).some(({ type }) => types.includes(type));
  }

  /** Returns its position. */
  append(entry: Entry): number {
    this.job.journal.transcript(this.entries.length, { ...entry, atMs: this.clock.ms });
    return this.entries.push(entry) - 1;
  }

  /** Takes in what people have said since the last look. A subagent hears it too, since it is next to call a model. */
  async readMessages(reader = this.main): Promise<void> {
    if (this.job.mayHaveMessages) {
      this.job.mayHaveMessages = false;
      const where = { taskId: this.job.run.taskId, id: { gt: this.unread.at(-1)?.id ?? this.readUpTo } };
      for (const message of await this.db.message.findMany({ where, orderBy: { id: "asc" } })) {
        this.unread.push(message);
        if (reader !== this.main)
          reader.tell(`A person has just said this to the agent that you work for:\n${message.text}`);
      }
    }
    for (const { id, text, imageIds } of reader === this.main ? this.unread.splice(0) : []) {
      const content = [{ type: "text", text } as const, ...(await this.imageParts(imageIds))];
      this.main.add({ type: "prompt", content, messageId: id, steers: this.hasOwn("reply") || undefined });
      this.readUpTo = id;
    }
  }

  /** The calls that were answered from a position on, in all threads, each with its result. */
  answeredSince(position: number): { call: ToolCall; result: Extract<Entry, { type: "result" }> }[] {
    return this.entries.slice(position).flatMap((result) => {
      if (result.type !== "result") return [];
      const [replyAt = 0, index = 0] = result.callId.split("-").map(Number);
      const reply = this.entries[replyAt];
      const call = reply?.type === "reply" && callsIn(reply)[index];
      return call ? [{ call, result }] : [];
    });
  }

  /** The arguments of a tool's calls that this attempt accepted. Read from the transcript, to survive a restart. */
  accepted<Input>(name: string, schema: z.ZodType<Input>): Input[] {
    return this.answeredSince(this.inherited)
      .filter(({ call, result }) => call.toolName === name && result.output.type !== "error-text")
      .flatMap(({ call }) => schema.safeParse(call.input).data ?? []);
  }

  private async imageParts(ids: number[]): Promise<{ type: "file"; mediaType: string; data: string }[]> {
    if (!ids.length) return [];
    const images = await this.db.image.findMany({ where: { id: { in: ids } }, orderBy: { id: "asc" } });
    return images.map(({ mediaType, bytes }) => ({
      type: "file",
      mediaType,
      data: Buffer.from(bytes).toString("base64"),
    }));
  }
}
