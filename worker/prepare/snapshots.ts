import type Docker from "dockerode";
import type { LimitFunction } from "p-limit";
import type { Core } from "../../core/core.ts";
import { MINUTE_MS } from "../../core/deadline.ts";
import { Failure } from "../../core/failure.ts";
import { approvedUrls } from "../../core/people/submodules.ts";
import { sha256 } from "../../core/secrets.ts";
import { count } from "../../core/text.ts";
import { fetchLinks } from "../git/links.ts";
import type { Containers, Sandbox } from "../sandbox/containers.ts";
import { repositoryImage } from "./base-image.ts";
import { type Build, type Recipe, setUp } from "./build-snapshot.ts";
import { changedFiles, changedIngredient, type Facts, type Ingredients } from "./freshness.ts";
import { type HostConfiguration, hostConfiguration } from "./host-config.ts";
import type { Client } from "./prepare.ts";
import type { SnapshotRegistry } from "./registry.ts";
import { SharedBuild } from "./shared-build.ts";
import type { Snapshot, SnapshotStore, Stored } from "./snapshot-store.ts";

/** Each costs a git diff, the first time that a commit is seen. */
const MAX_CANDIDATES = 8;

type Audience = Pick<Build, "report" | "signal">;

interface Parts {
  core: Core;
  docker: Docker;
  containers: Containers;
  store: SnapshotStore;
  heavySlots: LimitFunction;
  registry: SnapshotRegistry | undefined;
  sandboxImage: string;
  /** The same on every machine that built the sandbox image from the same sources, which its id is not. */
  sandboxVersion: string;
}

/** Finds the snapshot that serves a commit, or builds it. */
export class Snapshots {
  private readonly builds = new Map<string, { commit: string; build: SharedBuild<Stored> }>();
  private host: Promise<HostConfiguration> | undefined;

  constructor(private readonly parts: Parts) {}

  async acquire(recipe: Recipe, job: Client): Promise<Snapshot> {
    const { repository, environment, secrets, commit } = recipe;
    const key = JSON.stringify([repository.id, settingsOf(recipe), secrets, environment.manifests]);
    for (;;) {
      let running = this.builds.get(key);
      if (!running || running.build.isAbandoned) {
        const started = {
          commit,
          build: new SharedBuild((report, signal) => this.findOrBuild(recipe, { report, signal })),
        };
        const forget = (): unknown => this.builds.get(key) === started && this.builds.delete(key);
        started.build.done.then(forget, forget);
        this.builds.set(key, started);
        running = started;
      }
      if (running.commit === commit) return this.parts.store.lease(await running.build.join(job));
      // The snapshot of another commit with the same manifests will most likely serve this one too.
      await running.build.join(job).catch(() => job.signal.throwIfAborted());
    }
  }

  sweep(budgetBytes: number): Promise<void> {
    return this.parts.store.sweep(budgetBytes);
  }

  private async findOrBuild(recipe: Recipe, audience: Audience): Promise<Stored> {
    const { core, docker, heavySlots, registry, sandboxImage, sandboxVersion } = this.parts;
    const { setupMinutes: minutes, snapshotHours } = core.config;
    const { environment } = recipe;
    const { signal, report } = audience;
    const say = (text: string, level: "info" | "warning" = "info"): void => report({ type: "notice", level, text });
    const onOutput = (text: string): void => report({ type: "log", source: "setup", text });

    const { image } = environment;
    const base = image ? await repositoryImage(docker, image, { minutes, signal, onOutput }) : sandboxImage;
    const ingredients = {
      image: sha256(sandboxVersion + (image ? base : "")),
      settings: sha256(settingsOf(recipe)),
      secrets: sha256(JSON.stringify(recipe.secrets)),
    };
    const found = await this.find(recipe, ingredients, signal);
    const usable = typeof found === "string" ? undefined : found;
    const isFresh = ({ builtAt }: Facts): boolean =>
      environment.locked || Date.now() - builtAt < snapshotHours * 60 * MINUTE_MS;
    if (usable && isFresh(usable)) {
      say(`Reusing the snapshot built on ${usable.commit.slice(0, 7)}: nothing that set-up depends on has changed.`);
      return usable;
    }

    for (const shared of (await registry?.of(recipe.repository.id)) ?? []) {
      const { facts } = shared;
      if (!isFresh(facts) || changedIngredient(facts.ingredients, ingredients)) continue;
      if (await misfit(recipe, facts, signal)) continue;
      say(`Pulling the snapshot that was built on ${facts.commit.slice(0, 7)} from the registry.`);
      const pulled = await registry?.pull(shared, signal, (problem) => say(problem, "warning"));
      if (pulled) return pulled;
      break;
    }

    const reason = usable ? `there is no lock file and the last is over ${count(snapshotHours, "hour")} old` : found;
    const detected = environment.detected.length ? ` Found: ${environment.detected.join(", ")}.` : "";
    say(`Building a snapshot, because ${reason}.${detected}`);
    try {
      const built = await heavySlots(() => this.build(recipe, base, ingredients, audience));
      registry?.push(built);
      return built;
    } catch (error) {
      if (!usable || !(error instanceof Failure) || !(await this.parts.store.stillExists(usable))) throw error;
      say(`The build failed, so the last snapshot serves. ${error.message.split("\n")[0]}`, "warning");
      return usable;
    }
  }

  /** The newest snapshot that fits, or else why the likeliest does not. */
  private async find(recipe: Recipe, ingredients: Ingredients, signal: AbortSignal): Promise<Stored | string> {
    const { store } = this.parts;
    const all = store.of(recipe.repository.id);
    const alike = all.filter((stored) => !changedIngredient(stored.ingredients, ingredients));
    const exact = alike.filter((stored) => stored.commit === recipe.commit);
    const reasons = [];
    for (const stored of new Set([...exact, ...alike.slice(0, MAX_CANDIDATES)])) {
      const reason = await misfit(recipe, stored, signal);
      if (!reason && (await store.stillExists(stored))) return stored;
      reasons.push(reason ?? "the last one was removed");
    }
    return reasons[0] ?? (all[0] && changedIngredient(all[0].ingredients, ingredients)) ?? "the repository has none";
  }

  private async build(recipe: Recipe, base: string, ingredients: Ingredients, audience: Audience): Promise<Stored> {
    const { core, docker, store } = this.parts;
    audience.signal.throwIfAborted();
    this.host ??= hostConfiguration();
    const secrets = Object.fromEntries(recipe.secrets.map(({ name, sealed }) => [name, core.vault.unseal(sealed)]));
    const sandbox = await this.startOn(base, audience.signal);
    try {
      const build = { ...recipe, ...audience, secrets, host: await this.host, config: core.config, db: core.db };
      return await store.save(sandbox.container, {
        ...(await setUp(sandbox.channel, build)),
        repositoryId: recipe.repository.id,
        commit: recipe.commit,
        branch: recipe.branch,
        ingredients,
        builtAt: Date.now(),
        baseBytes: (await docker.getImage(base).inspect()).Size,
      });
    } finally {
      void sandbox.remove();
    }
  }

  private async startOn(base: string, signal: AbortSignal): Promise<Sandbox> {
    const { containers, sandboxImage } = this.parts;
    if (base === sandboxImage) return containers.start(base, signal, { forSetup: true });
    const donor = await containers.start(sandboxImage, signal);
    return containers.start(base, signal, { forSetup: true, kitFrom: donor.container }).finally(donor.remove);
  }
}

/** Why a snapshot with the right ingredients does not serve this commit, if it does not. */
function misfit(
  { repository, commit, environment }: Recipe,
  facts: Facts,
  signal: AbortSignal,
): Promise<string | undefined> {
  return repository.mirror.changes(facts.commit, commit).then(
    (changes) => changedFiles(facts, environment, changes) ?? fetchableNow(repository, facts, signal),
    () => "the commit of the last one is gone",
  );
}

/** A snapshot that lacks a submodule or an LFS file serves only as long as that cannot be had. */
async function fetchableNow(
  repository: Recipe["repository"],
  { commit, warnings }: Facts,
  signal: AbortSignal,
): Promise<string | undefined> {
  if (!warnings.length) return undefined;
  const links = await fetchLinks(repository, commit, commit, signal);
  return links.warnings.length < warnings.length ? "what the last one lacked can now be fetched" : undefined;
}

/** The settings that leave a mark in a snapshot. Tests, services and hosts do not. */
function settingsOf({ environment, repository }: Recipe): string {
  const { image, packages, tools, setup, refresh, ownRefresh, env } = environment;
  return JSON.stringify([image, packages, tools, setup, refresh, ownRefresh, env, approvedUrls(repository.approvals)]);
}
