import { Failure } from "../../core/failure.ts";
import { sha256 } from "../../core/secrets.ts";
import { namesIn, packagesInstalled, packagesWanted } from "../../core/tasks/remarks.ts";
import type { PackageRequest } from "../../protocol/packages.ts";
import { collect } from "../collect/collect.ts";
import { openTunnel } from "../egress/tunnel.ts";
import type { Client, Prepared } from "../prepare/prepare.ts";
import type { Snapshot, Stored } from "../prepare/snapshot-store.ts";
import { checkOut } from "../sandbox/checkout.ts";
import { runScript, type ScriptOptions } from "../sandbox/scripts.ts";
import { type Installation, planInstallation } from "./installers.ts";

const QUOTED_LOG_LENGTH = 3000;

/** The packages that a task has added to its repository's environment. */
export interface Packages {
  installed: PackageRequest[];
  /** Commits that hold what this run's installs did to manifests and lock files. */
  newCommits: string[];
  /** What to tell the agent of this run's installs. */
  news: string[];
}

/**
 * Lays a task's packages over the repository's snapshot, in images that only this task uses. The package manager
 * sees only the trusted commit's files and the packages' names, so nothing that the agent wrote gets a network.
 */
export async function addPackages<For extends Client>(plain: Omit<Prepared<For>, "packages">): Promise<Prepared<For>> {
  const { parent, installs, mergeResultIds } = plain.job.run;
  const merged = mergeResultIds.length
    ? await plain.worker.core.db.result.findMany({ where: { id: { in: mergeResultIds } } })
    : [];
  const packages: Packages = { installed: [parent, ...merged].flatMap(packagesInstalled), newCommits: [], news: [] };
  let { snapshot } = plain;
  const add = async (request: PackageRequest, isFirst: boolean): Promise<Installation> => {
    const plan = planInstallation(request, plain.environment.detected);
    if (typeof plan === "string")
      throw new Failure("packages_failed", `${namesIn([request])} cannot be installed here any more. ${plan}`);
    const next = await layer(
      { ...plain, snapshot, packages },
      isFirst ? plain.commits.trustedCommit : snapshot.commit,
      plan,
    );
    snapshot.release();
    snapshot = next;
    return plan;
  };

  try {
    for (const [index, request] of packages.installed.entries()) await add(request, index === 0);
    for (const request of (installs && parent && packagesWanted(parent)?.requests) || []) {
      try {
        const { savesManifest } = await add(request, packages.installed.length === 0);
        packages.installed.push(request);
        packages.newCommits.push(snapshot.commit);
        packages.news.push(
          `Installed: ${namesIn([request])}. ${savesManifest ? "The manifest is updated." : "Add them to the manifest yourself."}`,
        );
      } catch (error) {
        if (!(error instanceof Failure && error.code === "packages_failed")) throw error;
        packages.news.push(error.message);
      }
    }
    return { ...plain, snapshot, packages };
  } catch (error) {
    snapshot.release();
    throw error;
  }
}

async function layer(prepared: Prepared<Client>, commit: string, plan: Installation): Promise<Snapshot> {
  const { worker, job, repository, snapshot } = prepared;
  const { store } = worker;
  const owner = `task ${job.run.taskId}`;
  const settings = sha256(JSON.stringify([snapshot.image, commit, plan.command]));
  const known = store.of(owner).find(({ ingredients }) => ingredients.settings === settings);
  if (known && (await repository.mirror.resolve(known.commit)) && (await store.stillExists(known)))
    return store.lease(known);

  job.journal.step(`Installing ${plan.names.join(", ")}`);
  const { image: _, release: __, ...facts } = snapshot;
  const own = { ...facts, repositoryId: owner, ingredients: { ...facts.ingredients, settings } };
  return store.lease(await worker.heavySlots(() => install(prepared, commit, plan, own)));
}

async function install(
  prepared: Prepared<Client>,
  commit: string,
  plan: Installation,
  facts: Omit<Stored, "image">,
): Promise<Stored> {
  const { worker, job, snapshot } = prepared;
  const { mirror } = prepared.repository;
  const { config } = worker.core;
  const { signal, journal } = job;
  const options: ScriptOptions = {
    minutes: config.setupMinutes,
    signal,
    onOutput: (text) => journal.event({ type: "log", source: "setup", text }),
  };
  const { channel, container, remove } = await worker.containers.start(snapshot.image, signal);
  try {
    await checkOut(channel, prepared, commit, signal);
    const listed =
      plan.registries &&
      (await runScript(channel, { commands: [plan.registries] }, { ...options, onOutput: () => {} })).log;
    const hosts =
      listed === undefined
        ? ["*"]
        : (listed.match(/https?:\/\/[^\s"']+/g) ?? []).flatMap((url) => URL.parse(url)?.hostname ?? []);
    const cutTunnel = await openTunnel(channel, { ...config, hosts }, (refusal) =>
      journal.event({ ...refusal, allowable: false }),
    );
    const { exitCode, log } = await runScript(channel, { commands: [plan.command] }, options).finally(cutTunnel);
    if (exitCode !== 0)
      throw new Failure(
        "packages_failed",
        `${plan.names.join(", ")} could not be installed:\n${log.trim().slice(-QUOTED_LOG_LENGTH)}`,
      );

    const { tree } = await collect(channel, mirror, { known: Promise.resolve(new Map()), interrupted: true });
    const added = await mirror.commitTree(tree, [commit], `Add ${plan.names.join(", ")}`);
    await checkOut(channel, prepared, added, signal);
    await channel.call("seal", null, { signal });
    // Builds are of the commit of the repository's snapshot, so `refresh` must run even on this one.
    return await worker.store.save(container, {
      ...facts,
      commit: added,
      refreshed: false,
      builtAt: Date.now(),
      baseBytes: await worker.store.sizeOf(snapshot),
    });
  } finally {
    void remove();
  }
}
