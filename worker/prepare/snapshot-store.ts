import type Docker from "dockerode";
import { findImage } from "../../core/environments/images.ts";
import { INSTALL_LABEL } from "../sandbox/containers.ts";
import type { Facts } from "./freshness.ts";

const IMAGE_NAME = "drydock-snapshot";
const FACTS_LABEL = "drydock.snapshot";

export interface Stored extends Facts {
  /** The image's id. A snapshot that is built again has another. */
  image: string;
}

export interface Snapshot extends Stored {
  /** Lets the sweep remove it again. */
  release(): void;
}

/** This worker's snapshots. Docker's list of images is the record, and is read once. */
export class SnapshotStore {
  private readonly entries = new Map<string, Stored>();
  private readonly usage = new WeakMap<Stored, { users: number; lastUsed: number }>();

  constructor(
    private readonly docker: Docker,
    private readonly workerId: string,
  ) {}

  async load(): Promise<void> {
    for (const { Id, Labels } of await this.images()) {
      if (Labels[FACTS_LABEL]) this.entries.set(Id, { ...JSON.parse(Labels[FACTS_LABEL]), image: Id });
    }
  }

  /** Newest first. */
  of(repositoryId: string): Stored[] {
    const own = [...this.entries.values()].filter((entry) => entry.repositoryId === repositoryId);
    return own.sort((a, b) => b.builtAt - a.builtAt);
  }

  /** People prune images too. */
  async stillExists({ image }: Stored): Promise<boolean> {
    if (!(await findImage(this.docker, image))) this.entries.delete(image);
    return this.entries.has(image);
  }

  async save(container: Docker.Container, facts: Facts): Promise<Stored> {
    // The tag keeps `docker image prune` away.
    const { Id } = await container.commit({
      _query: { container: container.id, repo: IMAGE_NAME, tag: container.id.replace("drydock-", "") },
      _body: { Labels: { [FACTS_LABEL]: JSON.stringify(facts) } },
    });
    const stored = { ...facts, image: Id };
    this.entries.set(Id, stored);
    return stored;
  }

  async sizeOf({ image }: Stored): Promise<number> {
    return (await this.docker.getImage(image).inspect()).Size;
  }

  lease(stored: Stored): Snapshot {
    const usage = this.usageOf(stored);
    usage.users++;
    const release = (): void => {
      usage.users--;
      usage.lastUsed = Date.now();
    };
    return { ...stored, release };
  }

  /** Removes the least recently used snapshots that no job is using, until the rest fit in the budget. */
  async sweep(budgetBytes: number): Promise<void> {
    const snapshots = (await this.images()).flatMap(({ Id, Size }) => {
      const stored = this.entries.get(Id);
      return stored ? { stored, usage: this.usageOf(stored), bytes: Math.max(1, Size - stored.baseBytes) } : [];
    });
    let excess = snapshots.reduce((sum, { bytes }) => sum + bytes, 0) - budgetBytes;
    for (const { stored, usage, bytes } of snapshots.sort((a, b) => a.usage.lastUsed - b.usage.lastUsed)) {
      if (excess <= 0) return;
      if (usage.users) continue;
      this.entries.delete(stored.image);
      try {
        await this.docker.getImage(stored.image).remove({ force: true });
        excess -= bytes;
      } catch {
        // A container that is on its way out still holds it. The next sweep tries again.
        this.entries.set(stored.image, stored);
      }
    }
  }

  private usageOf(stored: Stored): { users: number; lastUsed: number } {
    const usage = this.usage.get(stored) ?? { users: 0, lastUsed: stored.builtAt };
    this.usage.set(stored, usage);
    return usage;
  }

  private images(): Promise<Docker.ImageInfo[]> {
    return this.docker.listImages({ filters: { label: [`${INSTALL_LABEL}=${this.workerId}`] } });
  }
}
