import type { Message, ToolCall } from "../models/reply.ts";
import { estimateTokens } from "../models/tokens.ts";
import { clipMessage } from "./clip.ts";
import { type Compaction, callsIn, type Entry, type Preamble } from "./entries.ts";

/** One message of a context. */
export interface Item {
  position: number;
  message: Exclude<Message, { role: "system" }>;
  /** Whether a person said it, or it is the brief with which a thread began. */
  isRequest: boolean;
  tokens: number;
}

export interface OpenCall {
  id: string;
  call: ToolCall;
  isBroken: boolean;
}

/** What a model sees of one thread: its entries, folded one by one. */
export class Context {
  preamble: Preamble = { type: "preamble", system: "", tools: [] };
  items: Item[] = [];
  /** The calls of the last reply that have no result yet, in order. */
  openCalls: OpenCall[] = [];
  /** An estimate for the whole request. */
  tokens = 0;

  /** The context of a thread, as it was after all of `entries`. */
  static of(entries: Entry[], thread: string | undefined): Context {
    const context = new Context();
    for (const [position, entry] of entries.entries()) if (entry.thread === thread) context.apply(entry, position);
    return context;
  }

  get request(): { messages: Message[]; tools: Preamble["tools"] | undefined } {
    const { system, tools } = this.preamble;
    const messages = this.items.map(({ message }) => message);
    return {
      messages: system ? [{ role: "system", content: system }, ...messages] : messages,
      tools: tools.length ? tools : undefined,
    };
  }

  apply(entry: Entry, position: number): void {
    switch (entry.type) {
      case "preamble":
        this.preamble = entry;
        this.replace(this.items);
        break;
      case "compaction":
        this.replace(compacted(this.items, entry));
        break;
      case "prompt": {
        const isRequest = entry.messageId !== undefined || !this.items.length;
        this.push(itemOf(position, { role: "user", content: entry.content }, isRequest));
        break;
      }
      case "reply":
        this.push(itemOf(position, { role: "assistant", content: entry.content }));
        this.openCalls = callsIn(entry).map((call, index) => ({
          id: `${position}-${index}`,
          call,
          isBroken: entry.broken?.includes(index) ?? false,
        }));
        break;
      case "result": {
        const { toolCallId = "", toolName = "" } = this.openCalls.shift()?.call ?? {};
        const part = { type: "tool-result", toolCallId, toolName, output: entry.output } as const;
        // Gemini wants all the results of a reply in one message.
        const last = this.items.at(-1);
        const earlier = last?.message.role === "tool" ? last.message.content : [];
        if (earlier.length) this.tokens -= this.items.pop()?.tokens ?? 0;
        this.push(itemOf(position, { role: "tool", content: [...earlier, part] }));
      }
    }
  }

  private push(item: Item): void {
    this.items.push(item);
    this.tokens += item.tokens;
  }

  /** Anthropic signs thinking together with all that came before it, so a new start makes it void. */
  private replace(items: Item[]): void {
    this.items = items.map(withoutSignedThinking);
    this.tokens = estimateTokens(this.preamble) + tokensIn(this.items);
  }
}

export function tokensIn(items: Item[]): number {
  return items.reduce((sum, { tokens }) => sum + tokens, 0);
}

export function compacted(items: Item[], { summary, pinned, keepFrom, clip }: Omit<Compaction, "type">): Item[] {
  const kept = items.filter(({ position }) => position >= keepFrom);
  return [
    ...items.filter(({ position }) => position < keepFrom && pinned.includes(position)),
    // Its position lies between those of entries, and before all that is kept.
    itemOf(keepFrom - 0.5, { role: "user", content: [{ type: "text", text: summary }] }),
    ...(clip ? kept.map((item) => itemOf(item.position, clipMessage(item, clip), item.isRequest)) : kept),
  ];
}

function itemOf(position: number, message: Item["message"], isRequest = false): Item {
  return { position, message, isRequest, tokens: estimateTokens(message) };
}

function withoutSignedThinking(item: Item): Item {
  const { message } = item;
  if (message.role !== "assistant") return item;
  const content = message.content.filter(
    (part) => part.type !== "reasoning" || !(part.providerOptions?.anthropic ?? part.providerOptions?.bedrock),
  );
  return content.length === message.content.length ? item : itemOf(item.position, { ...message, content });
}
