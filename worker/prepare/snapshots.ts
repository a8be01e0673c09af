import type Docker from "dockerode";
import type { LimitFunction } from "p-limit";
import type { Config } from "../../core/config.ts";
import { sha256 } from "../../core/secrets.ts";
import type { EventBody } from "../../protocol/events.ts";
import type { HeldJob } from "../jobs/held-job.ts";
import { type Containers, INSTALL_LABEL } from "../sandbox/containers.ts";
import { type Recipe, setUp } from "./build-snapshot.ts";
import { SharedBuild } from "./shared-build.ts";

const IMAGE_NAME = "drydock-snapshot";
const FACTS_LABEL = "drydock.snapshot";

interface Facts {
  commit: string;
  warnings: string[];
}

export interface Snapshot extends Facts {
  image: string;
  /** Lets the sweep remove it again. */
  release(): void;
}

interface Parts {
  docker: Docker;
  containers: Containers;
  heavySlots: LimitFunction;
  sandboxImage: string;
  installId: string;
  config: Config;
}

/** Images of prepared environments. Docker's list of images is the only index. */
export class Snapshots {
  private readonly builds = new Map<string, SharedBuild<Facts>>();
  private readonly usage = new Map<string, { users: number; lastUsed: number }>();

  constructor(private readonly parts: Parts) {}

  async acquire(recipe: Recipe, job: HeldJob): Promise<Snapshot> {
    const { installId, sandboxImage } = this.parts;
    const key = sha256(JSON.stringify([installId, sandboxImage, recipe.repository.id, recipe.commit, recipe.branch]));
    const image = `${IMAGE_NAME}:${key.slice(0, 32)}`;
    const usage = this.usage.get(image) ?? { users: 0, lastUsed: 0 };
    this.usage.set(image, usage);
    usage.users++;
    const release = (): void => {
      usage.users--;
      usage.lastUsed = Date.now();
    };
    try {
      return { image, release, ...(await this.findOrBuild(image, recipe).join(job)) };
    } catch (error) {
      release();
      throw error;
    }
  }

  /** Removes the least recently used snapshots that no job is using, until the rest fit in the budget. */
  async sweep(budgetBytes: number): Promise<void> {
    const { docker, installId, sandboxImage } = this.parts;
    const images = await docker.listImages({ filters: { label: [`${INSTALL_LABEL}=${installId}`] } });
    if (!images.length) return;
    const sharedBytes = (await docker.getImage(sandboxImage).inspect()).Size;
    const snapshots = images.map(({ Id, RepoTags, Size, Created }) => {
      const name = RepoTags?.find((tag) => tag.startsWith(IMAGE_NAME)) ?? Id;
      return {
        name,
        bytes: Math.max(1, Size - sharedBytes),
        lastUsed: this.usage.get(name)?.lastUsed || Created * 1000,
      };
    });

    let excess = snapshots.reduce((sum, { bytes }) => sum + bytes, 0) - budgetBytes;
    for (const { name, bytes } of snapshots.sort((a, b) => a.lastUsed - b.lastUsed)) {
      if (excess <= 0) return;
      if (this.usage.get(name)?.users) continue;
      this.usage.delete(name);
      await docker.getImage(name).remove();
      excess -= bytes;
    }
  }

  private findOrBuild(image: string, recipe: Recipe): SharedBuild<Facts> {
    const running = this.builds.get(image);
    if (running && !running.isAbandoned) return running;
    const build = new SharedBuild(async (report, signal) => {
      const found = await this.find(image);
      return found ?? this.parts.heavySlots(() => this.build(image, recipe, report, signal));
    });
    this.builds.set(image, build);
    const forget = (): unknown => this.builds.get(image) === build && this.builds.delete(image);
    build.done.then(forget, forget);
    return build;
  }

  private async find(image: string): Promise<Facts | undefined> {
    const found = await this.parts.docker
      .getImage(image)
      .inspect()
      .catch(() => undefined);
    const label = found?.Config.Labels[FACTS_LABEL];
    return label ? JSON.parse(label) : undefined;
  }

  private async build(
    image: string,
    recipe: Recipe,
    report: (event: EventBody) => void,
    signal: AbortSignal,
  ): Promise<Facts> {
    const { containers, sandboxImage, config } = this.parts;
    signal.throwIfAborted();
    const sandbox = await containers.start(sandboxImage, signal);
    try {
      const facts = { commit: recipe.commit, warnings: await setUp(sandbox.channel, recipe, config, report, signal) };
      const [repo, tag] = image.split(":");
      await sandbox.container.commit({
        _query: { container: sandbox.container.id, repo, tag },
        _body: { Labels: { [FACTS_LABEL]: JSON.stringify(facts) } },
      });
      return facts;
    } finally {
      void sandbox.remove();
    }
  }
}
