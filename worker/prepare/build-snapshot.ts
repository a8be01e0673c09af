import type { Config } from "../../core/config.ts";
import type { Database } from "../../core/database/client.ts";
import { Failure } from "../../core/failure.ts";
import { requireDecided } from "../../core/people/submodules.ts";
import type { EventBody } from "../../protocol/events.ts";
import { openTunnel } from "../egress/tunnel.ts";
import { cutHistory } from "../git/history.ts";
import { fetchLinks } from "../git/links.ts";
import type { Repository } from "../git/repositories.ts";
import type { Channel } from "../sandbox/channel.ts";
import { Masker, spellings } from "../sandbox/masking.ts";
import { runAsRoot, runRequired, ScriptFailure, type ScriptOptions } from "../sandbox/scripts.ts";
import { sendLinks } from "../sandbox/send-links.ts";
import type { Environment } from "./environment.ts";
import type { Facts } from "./freshness.ts";
import type { HostConfiguration } from "./host-config.ts";

export interface Recipe {
  repository: Repository;
  commit: string;
  branch: string;
  environment: Environment;
  /** Sealed. Each saving of one seals it differently, so this is its version too. */
  secrets: { name: string; sealed: string }[];
}

export interface Build extends Omit<Recipe, "secrets"> {
  secrets: Record<string, string>;
  host: HostConfiguration;
  config: Config;
  db: Database;
  signal: AbortSignal;
  report(event: EventBody): void;
}

/** Turns a bare sandbox into a prepared one: the clone, set-up with the tunnel open, then `refresh` without it. */
export async function setUp(
  channel: Channel,
  build: Build,
): Promise<Pick<Facts, "cut" | "inputs" | "refreshed" | "warnings">> {
  const { environment, config, signal, report } = build;
  const onOutput = (text: string): void => report({ type: "log", source: "setup", text });
  const options = { minutes: config.setupMinutes, signal, onOutput };

  if (environment.image) await runAsRoot(channel, "image", ["add-agent-user"], options);
  const { cut, warnings } = await clone(channel, build);
  await channel.call("configure", { ...build.host, env: environment.env }, { signal });
  const inputs = await install(channel, build, options).catch((error: unknown) => {
    // They may be the cause, and there will be no snapshot to carry them.
    for (const text of warnings) report({ type: "notice", level: "warning", text });
    throw error;
  });

  let refreshed = true;
  await runRequired(channel, "refresh", environment.refresh, options).catch((error: unknown) => {
    // Drydock only guessed this command, and a broken build may be what the task is to mend.
    if (environment.ownRefresh || !(error instanceof ScriptFailure)) throw error;
    refreshed = false;
  });
  await channel.call("seal", null, { signal });
  return { cut, inputs, refreshed, warnings };
}

async function clone(channel: Channel, build: Build): Promise<Pick<Facts, "cut" | "warnings">> {
  const { repository, commit, branch, db, signal, report } = build;
  const { mirror } = repository;
  const cut = await cutHistory(mirror, commit);
  if (cut.length)
    report({
      type: "notice",
      level: "info",
      text: "The history is large, so the sandbox gets only its recent commits.",
    });
  const tags = await mirror.tagsIn(commit, cut);
  const [shallow, links] = await Promise.all([
    mirror.shallowCommits(),
    fetchLinks(repository, commit, commit, signal),
    channel.sendObjects(mirror.pack(commit, { tags, cut }), signal),
  ]);
  await requireDecided(db, repository.id, links.undecided);
  const linked = await sendLinks(channel, links, [], signal);
  await channel.call("clone", { commit, branch, tags, shallow: [...shallow, ...cut], linked }, { signal });
  return { cut, warnings: links.warnings };
}

/** The only step with the network and the secrets. */
async function install(channel: Channel, build: Build, options: ScriptOptions): Promise<Facts["inputs"]> {
  const { environment, secrets, config, signal, report } = build;
  const values = Object.values(secrets);
  // A host's name has lost its capitals by the time that it is refused.
  const names = new Masker(values.map((value) => value.toLowerCase()));
  const cutTunnel = await openTunnel(channel, { ...config, hosts: ["*"] }, (refusal) =>
    report({ ...refusal, host: names.end(refusal.host), reason: names.end(refusal.reason) }),
  );

  const { packages, tools, setup, sourceSetup } = environment;
  if (packages.length) await runAsRoot(channel, "packages", ["install-packages", ...packages], options);
  await runRequired(channel, "setup", tools, options);
  await channel.call("beginSetup", { secrets, watchReads: sourceSetup.length > 0 }, { signal });
  const masker = new Masker(values);
  await runRequired(channel, "setup", setup, { ...options, masker });
  cutTunnel();

  const needles = values.map(longestLine).flatMap(spellings);
  const { inputs, leaks } = await channel.call("endSetup", { needles }, { signal });
  if (!leaks.length) return inputs;
  throw new Failure(
    "secret_left_behind",
    `Set-up left a secret in ${masker.end(leaks.join(", "))}, where the agent could read it. ` +
      "Have setup remove it at its end, or refer to the variable instead of its value. Then retry.",
  );
}

/** The others may be ones that every key has, such as its header. */
function longestLine(secret: string): string {
  return secret
    .split(/[\r\n]/)
    .reduce((longest, line) => (line.trim().length > longest.trim().length ? line : longest));
}
