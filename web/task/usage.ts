import type { Usage } from "../../protocol/task.ts";
import { count, dollars } from "../ui/format.ts";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

/** "12.4K tokens". */
export function tokens(number: number): string {
  return `${compact.format(number)} tokens`;
}

/** "12.4K tokens · 93% cached · $0.02". */
export function usageLine({ inputTokens, cachedTokens, outputTokens, cost }: Usage): string {
  const cached = cachedTokens > 0 && `${Math.floor((100 * cachedTokens) / inputTokens)}% cached`;
  const price = cost === null ? "cost unknown" : dollars(cost);
  return [tokens(inputTokens + outputTokens), cached, price].filter(Boolean).join(" · ");
}

export function usageInFull({ inputTokens, cachedTokens, outputTokens, cost }: Usage): string {
  const price = cost === null ? "The price is unknown." : `$${cost.toFixed(4)}.`;
  const [cached, out] = [cachedTokens, outputTokens].map((number) => number.toLocaleString("en"));
  return `${count(inputTokens, "token")} in, ${cached} of them cached, and ${out} out. ${price}`;
}
