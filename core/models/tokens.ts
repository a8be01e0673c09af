const ASCII_PER_TOKEN = 3.5;
/** Providers scale an image down to about this many tokens, whatever its bytes. */
const TOKENS_PER_IMAGE = 1600;

/** A guess at the tokens in messages, tools or text. It errs high, since a Chinese character is a token or more. */
export function estimateTokens(value: unknown): number {
  return Math.ceil(weigh(value));
}

function weigh(value: unknown): number {
  if (typeof value === "string") {
    const extraBytes = Buffer.byteLength(value) - value.length;
    return value.length / ASCII_PER_TOKEN + extraBytes / 2;
  }
  if (typeof value !== "object" || !value) return value === undefined ? 0 : 1;
  if ("mediaType" in value && "data" in value) return TOKENS_PER_IMAGE;
  let sum = 0;
  for (const [key, inner] of Object.entries(value)) if (key !== "providerOptions") sum += 1 + weigh(inner);
  return sum;
}
