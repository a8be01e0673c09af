import { z } from "zod";
import { Failure } from "../../core/failure.ts";

const MAX_VALUES = 150_000;
const MAX_DEPTH = 64;

/**
 * Validates what a sandbox sent, or throws the first thing that is wrong with it. Its size is checked first,
 * because zod writes an issue for each bad value, and a short message can hold millions.
 */
export function parseUntrusted<Value>(schema: z.ZodType<Value>, message: unknown): Value {
  let values = 0;
  const walk = (value: unknown, depth: number): void => {
    if (++values > MAX_VALUES) throw new RangeError(`more than ${MAX_VALUES} values`);
    if (depth > MAX_DEPTH) throw new RangeError(`values nested more than ${MAX_DEPTH} deep`);
    if (typeof value === "object" && value) for (const inner of Object.values(value)) walk(inner, depth + 1);
  };
  walk(message, 0);
  const parsed = schema.safeParse(message);
  if (parsed.success) return parsed.data;
  throw new TypeError(z.prettifyError({ issues: parsed.error.issues.slice(0, 1) }));
}

export function brokeProtocol(how: string): Failure {
  return new Failure("sandbox_protocol", `The sandbox sent something that it should not: ${how.slice(0, 300)}`);
}
