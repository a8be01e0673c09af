import type { Message, Reply } from "./reply.ts";

type Part = Extract<Message, { role: "assistant" }>["content"][number];

/** Reasoning and signatures are good only for the model that made them, so they are stamped with its name. */
export function stamp(content: Reply["content"], model: string): void {
  const drydock = { model, at: Date.now() };
  for (const part of content.filter(isPrivate)) part.providerOptions = { ...part.providerOptions, drydock };
}

/** Leaves a model its own reasoning, unchanged, and takes out that of others. Before `since`, its own goes too. */
export function withOwnReasoning(messages: Message[], model: string, since?: number): Message[] {
  const isForeign = (part: Part): boolean => {
    if (!isPrivate(part)) return false;
    // What an outside agent sends back has lost its stamp.
    const { model: maker = model, at = 0 } = part.providerOptions?.drydock ?? {};
    return maker !== model || (since !== undefined && Number(at) <= since);
  };
  return messages.flatMap((message): Message | Message[] => {
    if (message.role !== "assistant" || !message.content.some(isForeign)) return message;
    const content = message.content.flatMap((part) => {
      if (!isForeign(part)) return part;
      return part.type === "reasoning" ? [] : { ...part, providerOptions: undefined };
    });
    return content.length ? { ...message, content } : [];
  });
}

/** For servers that want the field even when it is empty, which is when the package leaves it out. */
export function withReasoningField(messages: Message[]): Message[] {
  const providerOptions = { openaiCompatible: { reasoning_content: "" } };
  return messages.map((message) =>
    message.role === "assistant" && !message.content.some((part) => part.type === "reasoning" && part.text)
      ? { ...message, providerOptions }
      : message,
  );
}

function isPrivate(part: Part): boolean {
  return part.type === "reasoning" || part.providerOptions !== undefined;
}
