import { z } from "zod";
import { DEFAULT_MODELS, providerOf } from "../../protocol/connections.ts";
import { ModelConnection, ModelPreferences } from "../../protocol/models.ts";
import type { Config } from "../config.ts";
import { Failure } from "../failure.ts";
import { requireAccess } from "./providers.ts";

/** What admins have entered in the dashboard. */
export const SavedModels = ModelPreferences.partial().extend({ models: z.array(ModelConnection).optional() });
export type SavedModels = z.infer<typeof SavedModels>;

/** The install's models in order: those that the environment sets, then those that were saved. */
export class Lineup {
  /** Those that the dashboard may change. */
  readonly saved: ModelConnection[];
  readonly all: ModelConnection[];
  readonly preferences: ModelPreferences;

  constructor(
    private readonly config: Config,
    saved: SavedModels = {},
  ) {
    this.saved = (saved.models ?? this.implied()).filter(({ model }) => !this.isFromEnvironment(model));
    this.all = [...config.models, ...this.saved];
    this.preferences = {
      subagentModel: config.subagentModel ?? saved.subagentModel ?? null,
      maxCost: config.maxCost ?? saved.maxCost ?? null,
    };
  }

  /** As it would be with these saved models. */
  with(models: ModelConnection[]): Lineup {
    return new Lineup(this.config, { models });
  }

  isFromEnvironment(name: string): boolean {
    return this.config.models.some(({ model }) => model === name);
  }

  /** The default model, or any other of a provider for which there is a key, ready to be called. */
  require(name = this.all[0]?.model): ModelConnection {
    if (!name) {
      throw new Failure(
        "model_not_set",
        "No model is set. Connect one in the dashboard's Settings, or set DRYDOCK_MODEL.",
      );
    }
    const connection = this.complete(this.find(name));
    requireAccess(connection);
    return connection;
  }

  /** A model and the fallbacks after it. Never those before it: whoever picks a local model may mean it. */
  chainFrom(name?: string): ModelConnection[] {
    const first = this.require(name);
    const place = this.all.findIndex(({ model }) => model === first.model);
    const fallbacks = place < 0 ? [] : this.all.slice(place + 1).filter(({ fallback }) => fallback !== false);
    return [first, ...fallbacks.map((entry) => this.complete(entry))];
  }

  find(name: string): ModelConnection {
    return this.all.find(({ model }) => model === name) ?? { model: name };
  }

  /** The model whose keys and address this one uses, since it has no keys of its own. */
  lenderTo({ model, apiKeys, baseUrl }: ModelConnection): ModelConnection | undefined {
    if (apiKeys?.length) return undefined;
    // Saving another model must not move one that runs on the provider's usual key.
    const isSettled =
      !baseUrl && this.all.some((one) => one.model === model) && this.config.usualAccess(providerOf(model)).apiKeys;
    return (isSettled ? this.config.models : this.all).find(
      (other) =>
        other.model !== model &&
        providerOf(other.model) === providerOf(model) &&
        (baseUrl ? other.baseUrl === baseUrl && other.apiKeys?.length : other.baseUrl || other.apiKeys?.length),
    );
  }

  /** Fills in what an entry leaves out. A key only ever goes to the address that it was given for. */
  complete(entry: ModelConnection): ModelConnection {
    const lender = this.lenderTo(entry);
    const usual = this.config.usualAccess(providerOf(entry.model));
    const baseUrl = entry.baseUrl ?? lender?.baseUrl ?? usual.baseUrl;
    const keys = [entry.apiKeys, lender?.apiKeys, baseUrl === usual.baseUrl ? usual.apiKeys : undefined];
    return {
      ...entry,
      baseUrl,
      apiKeys: keys.find((some) => some?.length),
      region: entry.region ?? lender?.region ?? usual.region,
      project: entry.project ?? lender?.project ?? usual.project,
    };
  }

  /** A provider's usual key is enough to start with. */
  private implied(): ModelConnection[] {
    if (this.config.models.length) return [];
    const model = Object.values(DEFAULT_MODELS).find((name) => this.config.usualAccess(providerOf(name)).apiKeys);
    return model ? [{ model }] : [];
  }
}
