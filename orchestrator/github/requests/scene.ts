import { z } from "zod";
import type { Core } from "../../../core/core.ts";
import type { Row } from "../../../core/database/client.ts";
import { type GitHubClient, type RepoName, splitName } from "../../../core/github/client.ts";
import { isFinal, statusOf } from "../../../core/github/errors.ts";
import type { Person } from "../hear/signals.ts";

const End = z.object({ ref: z.string(), sha: z.string(), repo: z.object({ full_name: z.string() }).nullish() });

const Pull = z.object({
  number: z.int(),
  html_url: z.string(),
  state: z.enum(["open", "closed"]),
  merged_at: z.string().nullish(),
  mergeable: z.boolean().nullish(),
  head: End,
  base: End.extend({ repo: z.object({ full_name: z.string(), default_branch: z.string().optional() }).nullish() }),
});
export type Pull = z.infer<typeof Pull>;

export function stateOf({ state, merged_at }: Pull): Row.PullState {
  return merged_at ? "merged" : state;
}

/** A request that starts nothing. `reply` says whether the person is told why, which a stranger is not. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly reply = true,
  ) {
    super(message);
  }
}

/** One repository on GitHub, for the length of one errand. */
export class Scene {
  readonly name: RepoName;
  private readonly writers = new Map<string, Promise<boolean>>();

  private constructor(
    readonly core: Core,
    readonly repository: Row.Repository,
    readonly client: GitHubClient,
  ) {
    this.name = splitName(repository.name);
  }

  static async open(core: Core, repositoryId: string): Promise<Scene> {
    const repository = await core.db.repository.findUniqueOrThrow({ where: { id: repositoryId } });
    return new Scene(core, repository, await core.github.client(repository.name, "converse"));
  }

  /** Polling goes by name. Whoever has taken that over must not get the old repository's tasks, notes and secrets. */
  async requireSameRepository(): Promise<void> {
    const { name, githubId } = this.repository;
    const { data } = await this.client.repos.get({ ...this.name });
    if (String(data.id) !== githubId)
      throw new Refusal(`${name} is now another repository's name. An admin can add it again in Settings.`, false);
  }

  async pull(number: number): Promise<Pull> {
    return Pull.parse((await this.client.pulls.get({ ...this.name, pull_number: number })).data);
  }

  /** By the account, since anyone can copy the marker in Drydock's posts. */
  async isOwnApp({ login }: Person): Promise<boolean> {
    const app = await this.core.connections.githubApp();
    return app !== undefined && login === `${app.html_url.split("/").at(-1)}[bot]`;
  }

  /** Asks GitHub. A post's `author_association` is no permission: it is wrong in both directions. */
  canWrite({ login, type }: Person): Promise<boolean> {
    if (type !== "User") return Promise.resolve(false);
    const answer =
      this.writers.get(login) ??
      this.client.repos.getCollaboratorPermissionLevel({ ...this.name, username: login }).then(
        ({ data }) => data.permission === "admin" || data.permission === "write",
        (error: unknown) => (statusOf(error) === 404 ? false : Promise.reject(error)),
      );
    this.writers.set(login, answer);
    return answer;
  }

  async requireWriter(person: Person): Promise<void> {
    const canWrite = await this.canWrite(person).catch((error: unknown) => {
      if (!isFinal(error)) throw error;
      throw new Refusal(
        `GitHub would not say whether ${person.login} has write access: ${(error as Error).message}`,
        false,
      );
    });
    if (!canWrite) throw new Refusal(`${person.login} has no write access.`, false);
  }
}
