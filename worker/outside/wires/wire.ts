// What the three wire formats have in common. Parsing keeps only the fields named here, and drops all others.
import { z } from "zod";
import { ToolSpec } from "../../../protocol/agent.ts";
import type { Image } from "../../../protocol/task.ts";
import type { Call } from "../../../protocol/tool-calls.ts";

/** One part of what an agent says to the model. The model's own earlier words are not read back. */
export interface Piece {
  /** The id of the call that it answers. */
  resultOf?: string;
  text?: string;
  /** Not yet checked. */
  image?: Record<keyof Image, string>;
  isError?: boolean;
}

export interface AgentRequest {
  tools: ToolSpec[];
  pieces: Piece[];
}

/** A server-sent event. One with a `type` is sent under that name. */
export type WireEvent = ({ type?: string } & Record<string, unknown>) | string;

/** A model API, as far as an agent needs it to be handed one tool call at a time. */
export interface Wire {
  path: string;
  request: z.ZodType<AgentRequest>;
  /** Sent while the model thinks, so that the agent goes on waiting. */
  ping: WireEvent;
  reply(id: string, call: Call): WireEvent[];
}

/** The items of a list that fit `schema`, flattened. The others are left out. */
export function known<Item>(schema: z.ZodType<Item | Item[]>): z.ZodType<Item[]> {
  return z.array(z.unknown()).transform((items) => items.flatMap((item) => schema.safeParse(item).data ?? []));
}

/** A message's content, which every format gives as a string or as a list of parts. */
export function content(...parts: z.ZodType<Piece | Piece[]>[]): z.ZodType<Piece[]> {
  return z.union([z.string().transform((text): Piece[] => [{ text }]), known(z.union(parts))]);
}

export function textPart(type: string): z.ZodType<Piece> {
  return z.object({ type: z.literal(type), text: z.string() }).transform(({ text }) => ({ text }));
}

/** Any other address would have the provider fetch it. */
export const DataUrl = z
  .string()
  .regex(/^data:[\w/]{1,20};base64,/)
  .transform((url): Piece => {
    const comma = url.indexOf(",");
    return { image: { mediaType: url.slice("data:".length, comma - ";base64".length), data: url.slice(comma + 1) } };
  });

/** An empty result still has to be found. */
export function resultPieces(resultOf: string, pieces: Piece[], isError = false): Piece[] {
  return [{ resultOf, isError }, ...pieces];
}

const Plain = z.union([z.string(), z.number(), z.boolean(), z.null()]);

/** Without `$ref` and its kin, which can name an address. */
const JsonSchema: z.ZodType<Record<string, unknown>> = z.lazy(() =>
  z
    .object({
      type: z.union([z.string(), z.array(z.string())]),
      description: z.string(),
      enum: z.array(Plain),
      minimum: z.number(),
      maximum: z.number(),
      properties: z.record(z.string(), JsonSchema),
      required: z.array(z.string()),
      additionalProperties: z.union([z.boolean(), JsonSchema]),
      items: JsonSchema,
      anyOf: z.array(JsonSchema),
    })
    .partial(),
);

export const ToolHead = z.object({ name: ToolSpec.shape.name, description: z.string() });

export const FunctionTool = ToolHead.extend({ parameters: JsonSchema }).transform(
  ({ parameters, ...head }): ToolSpec => ({ ...head, inputSchema: parameters }),
);
