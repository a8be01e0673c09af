import { type Provider, providerOf, withoutProvider } from "../../../protocol/connections.ts";
import { type ConfiguredModel, splitKeys } from "../../../protocol/models.ts";
import { PROVIDER_FORMS } from "./providers.ts";

export type Draft = ReturnType<typeof blankDraft>;

export function blankDraft(provider: Provider) {
  return {
    provider,
    name: PROVIDER_FORMS[provider].name ?? "",
    ...{ keys: "", keepKeys: [] as number[], baseUrl: "", region: "", project: "", fallback: true },
    ...{ contextTokens: "", input: "", output: "", cachedInput: "" },
  };
}

export function draftOf({ given, keys }: ConfiguredModel): Draft {
  const { model, baseUrl = "", region = "", project = "", fallback = true, contextTokens, price } = given;
  return {
    ...blankDraft(providerOf(model)),
    name: withoutProvider(model),
    keepKeys: [...keys.keys()],
    baseUrl,
    region,
    project,
    fallback,
    contextTokens: String(contextTokens ?? ""),
    input: String(price?.input ?? ""),
    output: String(price?.output ?? ""),
    cachedInput: String(price?.cachedInput ?? ""),
  };
}

export function bodyOf({ provider, name, keys, keepKeys, fallback, input, output, ...draft }: Draft) {
  const text = (typed: string): string | undefined => typed.trim() || undefined;
  const number = (typed: string): number | undefined => (typed ? Number(typed) : undefined);
  return {
    model: `${provider}/${name.trim()}`,
    apiKeys: splitKeys(keys),
    keepKeys,
    baseUrl: text(draft.baseUrl),
    region: text(draft.region),
    project: text(draft.project),
    fallback,
    contextTokens: number(draft.contextTokens),
    price: input ? { input: Number(input), output: Number(output), cachedInput: number(draft.cachedInput) } : undefined,
  };
}
