import type { Database, Row } from "../../core/database/client.ts";
import type { Message } from "../../core/models/reply.ts";
import type { HeldJob } from "../jobs/held-job.ts";

/** An attempt's transcript, after those of the runs that it continues. It only ever grows. */
export class Conversation {
  /** The last message from a person that the model has been given. */
  readUpTo: number;

  private constructor(
    private readonly db: Database,
    private readonly job: HeldJob,
    readonly messages: Message[],
    checkpoint: Row.Result | null,
  ) {
    this.readUpTo = checkpoint?.readUpTo ?? 0;
  }

  static async load(db: Database, job: HeldJob): Promise<Conversation> {
    const checkpoint = job.attempt?.result ?? job.run.parent;
    if (job.wasTakenOver) {
      // What came after the checkpoint tells of files that went with the lost sandbox.
      const where = { attemptId: job.attempt?.id ?? 0, position: { gte: checkpoint?.transcriptLength ?? 0 } };
      await job.change(({ tx }) => tx.transcriptEntry.deleteMany({ where }));
    }
    const inherited = job.run.parent?.transcriptLength ?? 0;
    const messages = (await messagesUpTo(db, checkpoint)).map((message, index) =>
      index < inherited ? withoutSignedThinking(message) : message,
    );
    return new Conversation(db, job, messages, checkpoint);
  }

  /** The model's closing words, if nothing has been said to it since. */
  get answer(): string | undefined {
    const last = this.messages.at(-1);
    if (last?.role !== "assistant" || last.content.some((part) => part.type === "tool-call")) return undefined;
    return last.content
      .map((part) => (part.type === "text" ? part.text : ""))
      .join("")
      .trim();
  }

  add(message: Message): void {
    this.job.journal.transcript(this.messages.length, message);
    this.messages.push(message);
  }

  tell(text: string): void {
    this.add({ role: "user", content: [{ type: "text", text }] });
  }

  /** Takes in what people have said since the last look. */
  async readMessages(): Promise<void> {
    if (!this.job.mayHaveMessages) return;
    this.job.mayHaveMessages = false;
    const where = { taskId: this.job.run.taskId, id: { gt: this.readUpTo } };
    for (const { id, text } of await this.db.message.findMany({ where, orderBy: { id: "asc" } })) {
      this.tell(text);
      this.readUpTo = id;
    }
  }
}

async function messagesUpTo(db: Database, checkpoint: Row.Result | null): Promise<Message[]> {
  if (!checkpoint) return [];
  const { transcript, run } = await db.attempt.findUniqueOrThrow({
    where: { id: checkpoint.attemptId },
    include: {
      transcript: { where: { position: { lt: checkpoint.transcriptLength } }, orderBy: { position: "asc" } },
      run: { include: { parent: true } },
    },
  });
  return [...(await messagesUpTo(db, run.parent)), ...transcript.map(({ json }): Message => JSON.parse(json))];
}

/** Anthropic signs thinking together with the system prompt and the tools, and those differ from run to run. */
function withoutSignedThinking(message: Message): Message {
  if (message.role !== "assistant") return message;
  return {
    ...message,
    content: message.content.filter((part) => part.type !== "reasoning" || !part.providerOptions?.anthropic),
  };
}
