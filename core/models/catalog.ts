import type { PriceCalculation, PriceOptions } from "@pydantic/genai-prices";
import { type Provider, providerOf, withoutProvider } from "../../protocol/connections.ts";
import type { ModelConnection, Price } from "../../protocol/models.ts";
import type { Tokens } from "./reply.ts";

export interface Facts {
  contextTokens: number;
  /** For a short request, today. Null when it is unknown. */
  price: Price | null;
  /** In US dollars. */
  costOf(tokens: Tokens): number | null;
}

/** No more than any current hosted model has. A server with less says so when it refuses a request. */
const USUAL_CONTEXT_TOKENS = 128_000;
const FREE: Price = { input: 0, output: 0 };
const MILLION = 1e6;

const LISTED_AS: Partial<Record<Provider, string>> = { bedrock: "aws", vertex: "google" };

/** A model's window and price: as an admin gave them, else from the list in the package, which is never fetched. */
export async function factsOf(connection: ModelConnection): Promise<Facts> {
  const isRecording = providerOf(connection.model) === "replay";
  const given = isRecording ? FREE : connection.price;
  const quote = isRecording ? undefined : await quoter(connection);
  const listed = quote?.({ inputTokens: 0, cachedTokens: 0, cacheWriteTokens: 0, outputTokens: 0 });
  const price = given ?? (listed ? priceIn(listed) : null);
  return {
    contextTokens: connection.contextTokens ?? listed?.model.context_window ?? USUAL_CONTEXT_TOKENS,
    price,
    costOf: (tokens) => (given ? costAt(given, tokens) : price && (quote?.(tokens)?.total_price ?? null)),
  };
}

async function quoter({ model, baseUrl }: ModelConnection): Promise<(tokens: Tokens) => PriceCalculation | null> {
  const { calcPrice, findProvider } = await import("@pydantic/genai-prices");
  const provider = providerOf(model);
  // An open model costs what its host asks, so a compatible server is known by its address alone.
  const where: PriceOptions =
    provider === "compatible" ? { providerApiUrl: baseUrl } : { providerId: LISTED_AS[provider] ?? provider };
  const providerId = findProvider(where)?.id;
  return ({ inputTokens, cachedTokens, cacheWriteTokens, outputTokens }) => {
    const usage = {
      input_tokens: inputTokens,
      cache_read_tokens: cachedTokens,
      cache_write_tokens: cacheWriteTokens,
      output_tokens: outputTokens,
    };
    return providerId ? calcPrice(usage, withoutProvider(model), { providerId }) : null;
  };
}

function priceIn({ model_price: prices }: PriceCalculation): Price | null {
  const [input, output, cachedInput] = [prices.input_mtok, prices.output_mtok, prices.cache_read_mtok].map((price) =>
    typeof price === "object" ? price.base : price,
  );
  // The list gives a free model no prices at all.
  if (!Object.keys(prices).length) return FREE;
  return input === undefined || output === undefined ? null : { input, output, cachedInput };
}

/** Providers that count cache writes apart charge a quarter more for them. */
const CACHE_WRITE_SURCHARGE = 0.25;

function costAt({ input, output, cachedInput = input }: Price, tokens: Tokens): number {
  const fresh = tokens.inputTokens - tokens.cachedTokens + tokens.cacheWriteTokens * CACHE_WRITE_SURCHARGE;
  return (fresh * input + tokens.cachedTokens * cachedInput + tokens.outputTokens * output) / MILLION;
}
