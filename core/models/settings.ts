// What admins do to the models in the dashboard.
import { providerOf } from "../../protocol/connections.ts";
import {
  type ConfiguredModel,
  isKeyFile,
  type ListedModel,
  MAX_KEYS,
  MAX_MODELS,
  type ModelConnection,
  ModelPreferences,
  type ModelSettings,
} from "../../protocol/models.ts";
import type { Core } from "../core.ts";
import { Failure, messageOf } from "../failure.ts";
import { factsOf } from "./catalog.ts";
import { checkModel } from "./check.ts";
import type { Lineup } from "./lineup.ts";
import { routesTo } from "./routes.ts";

/** Shorter keys show nothing of themselves. */
const MIN_HINTED_LENGTH = 16;

export async function listModel(lineup: Lineup, entry: ModelConnection): Promise<ListedModel> {
  const { contextTokens, price } = await factsOf(lineup.complete(entry));
  return { model: entry.model, contextTokens, price };
}

export async function describeModels(core: Core): Promise<ModelSettings> {
  const lineup = await core.connections.models();
  const describe = async (entry: ModelConnection): Promise<ConfiguredModel> => {
    const { apiKeys = [], ...given } = entry;
    return {
      ...(await listModel(lineup, entry)),
      source: lineup.isFromEnvironment(entry.model) ? "environment" : "dashboard",
      given,
      keys: apiKeys.map(hintOf),
      problem: problemOf(core, lineup, entry),
    };
  };
  return {
    models: await Promise.all(lineup.all.map(describe)),
    preferences: lineup.preferences,
    fromEnvironment: ModelPreferences.keyof().options.filter((name) => core.config[name] !== undefined),
  };
}

export async function connectModel(
  core: Core,
  { replaces, keepKeys = [], ...given }: ModelConnection & { replaces?: string; keepKeys?: number[] },
): Promise<void> {
  const lineup = await core.connections.models();
  const old = lineup.saved.find(({ model }) => model === replaces);
  const kept = old?.apiKeys?.filter((_, index) => keepKeys.includes(index)) ?? [];
  const isSamePlace = old && providerOf(old.model) === providerOf(given.model) && old.baseUrl === given.baseUrl;
  if (kept.length && !isSamePlace) {
    throw new Failure("bad_request", "A saved key goes to no other address. Remove it, and enter it again.");
  }
  const entry = { ...given, apiKeys: [...new Set([...kept, ...(given.apiKeys ?? [])])] };
  if (entry.apiKeys.length > MAX_KEYS) throw new Failure("bad_request", `A model takes at most ${MAX_KEYS} keys.`);

  const placeIn = (current: Lineup): ModelConnection[] => {
    refuseIfFromEnvironment(current, entry.model);
    const place = current.saved.findIndex(({ model }) => model === old?.model);
    const others = current.saved.filter((_, index) => index !== place);
    if (others.some(({ model }) => model === entry.model)) {
      throw new Failure("conflict", `${entry.model} is set up already. Edit it instead.`);
    }
    if (others.length >= MAX_MODELS) throw new Failure("bad_request", `At most ${MAX_MODELS} models can be saved.`);
    const rest = isSamePlace ? others : handOverKeys(current, old?.model);
    return rest.toSpliced(place < 0 ? rest.length : place, 0, entry);
  };
  const tried = lineup.with(placeIn(lineup)).require(entry.model);
  // A price can be corrected while the provider is down.
  const known = new Set(old ? routesTo(lineup.complete(old)).map(({ id }) => id) : []);
  await checkModel(routesTo(tried).filter(({ id }) => !known.has(id)));
  await core.connections.changeModels((current) => ({
    models: placeIn(current),
    ...(current.preferences.subagentModel === replaces && { subagentModel: entry.model }),
  }));
}

export function removeModel(core: Core, name: string): Promise<void> {
  return core.connections.changeModels((lineup) => {
    refuseIfFromEnvironment(lineup, name);
    if (!lineup.saved.some(({ model }) => model === name)) throw new Failure("not_found", `${name} is not set up.`);
    const wasForSubagents = lineup.preferences.subagentModel === name;
    return { models: handOverKeys(lineup, name), ...(wasForSubagents && { subagentModel: null }) };
  });
}

export function orderModels(core: Core, names: string[]): Promise<void> {
  const rank = ({ model }: ModelConnection): number => (names.includes(model) ? names.indexOf(model) : names.length);
  return core.connections.changeModels(({ saved }) => ({ models: saved.toSorted((a, b) => rank(a) - rank(b)) }));
}

export function setPreferences(core: Core, preferences: Partial<ModelPreferences>): Promise<void> {
  return core.connections.changeModels((lineup) => {
    if (ModelPreferences.keyof().options.some((name) => name in preferences && core.config[name] !== undefined)) {
      throw setByEnvironment("That");
    }
    if (preferences.subagentModel) lineup.require(preferences.subagentModel);
    return preferences;
  });
}

export function setByEnvironment(what: string): Failure {
  return new Failure("conflict", `${what} is set by the server's environment. Change it there, and restart.`);
}

function refuseIfFromEnvironment(lineup: Lineup, name: string): void {
  if (lineup.isFromEnvironment(name)) throw setByEnvironment(name);
}

/** The saved models less one. Those that used its keys keep them. */
function handOverKeys(lineup: Lineup, name: string | undefined): ModelConnection[] {
  return lineup.saved.flatMap((entry) => {
    if (entry.model === name) return [];
    const lender = lineup.lenderTo(entry);
    if (!lender || lender.model !== name) return entry;
    const { baseUrl, region, project } = lineup.complete(entry);
    return { ...entry, apiKeys: lender.apiKeys, baseUrl, region, project };
  });
}

function problemOf({ coolDowns }: Core, lineup: Lineup, { model }: ModelConnection): string | null {
  try {
    const rests = routesTo(lineup.require(model)).map(({ id }) => coolDowns.of(id));
    const rest = rests.find(({ benchedUntil }) => benchedUntil > Date.now());
    return rest ? `Cooling down. ${rest.reason}` : null;
  } catch (error) {
    return messageOf(error);
  }
}

function hintOf(key: string): string {
  if (isKeyFile(key)) return "Key file";
  // Of AWS's pair, only the id.
  const [shown = ""] = key.split(":");
  return `…${shown.length < MIN_HINTED_LENGTH ? "" : shown.slice(-4)}`;
}
