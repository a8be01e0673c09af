import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import type { Row } from "../database/client.ts";
import { type GitHubClient, splitName } from "./client.ts";
import { explainGitHubError, isFinal, isRefusal } from "./errors.ts";

export type Level = "none" | "read" | "write";

/** Undefined if the repository is gone, or its name is now another's. */
type Visibility = "public" | "private" | undefined;
type Account = Pick<Row.User, "login" | "githubId">;
type Repository = Pick<Row.Repository, "name" | "githubId">;

const QUESTIONS_AT_ONCE = 8;
const MAX_ANSWERS = 20_000;
/** How long GitHub is left alone after it failed to answer. */
const RETRY_MS = 2000;

/** GitHub reports maintain as write, and triage as read. */
const LEVELS: Record<string, Level> = { admin: "write", write: "write", read: "read" };

/**
 * What people may do on GitHub. It is asked with Drydock's own credentials, so that nobody's are stored, and so that
 * it also holds for a personal API token. Names can pass to others, so each answer is checked against the ids.
 */
export class Permissions {
  private readonly levels = new Memory<Level>();
  private readonly visibilities = new Memory<Visibility>();
  private readonly inTurn = pLimit(QUESTIONS_AT_ONCE);

  constructor(private readonly clientFor: (repository: string) => Promise<GitHubClient>) {}

  /** No answer is older than `maxAgeMs`. If GitHub cannot be reached, this fails rather than guess. */
  of(account: Account, repository: Repository, maxAgeMs: number): Promise<Level> {
    const place = `${repository.githubId} ${repository.name}`;
    const ask = async (): Promise<Level> => {
      const client = await this.clientFor(repository.name);
      const visibility = await this.visibilities.recall(place, maxAgeMs / 10, () => visibilityOf(client, repository));
      if (!visibility) return "none";
      if (visibility === "private") return levelOf(client, account, repository.name);
      // GitHub tells people's permissions only to those who can push, and a public repository needs no token at all.
      const level = await levelOf(client, account, repository.name).catch((error: unknown) =>
        isRefusal(error) ? "none" : Promise.reject(error),
      );
      return level === "write" ? "write" : "read";
    };
    return this.levels.recall(`${account.githubId} ${place}`, maxAgeMs, () =>
      this.inTurn(ask).catch((error: unknown) => Promise.reject(explainGitHubError(error, "check your access"))),
    );
  }
}

async function visibilityOf(client: GitHubClient, { name, githubId }: Repository): Promise<Visibility> {
  const found = await unlessRefused(client.repos.get({ ...splitName(name) }));
  if (!found || String(found.id) !== githubId) return undefined;
  return found.private ? "private" : "public";
}

async function levelOf(client: GitHubClient, { login, githubId }: Account, repository: string): Promise<Level> {
  const askAs = async (username: string): Promise<Level | undefined> => {
    const answer = await unlessRefused(
      client.repos.getCollaboratorPermissionLevel({ ...splitName(repository), username }),
    );
    return answer?.user && String(answer.user.id) === githubId ? (LEVELS[answer.permission] ?? "none") : undefined;
  };
  const level = await askAs(login);
  if (level) return level;
  const current = await unlessRefused(client.users.getById({ account_id: Number(githubId) }));
  return (current && current.login !== login ? await askAs(current.login) : undefined) ?? "none";
}

function unlessRefused<Data>(request: Promise<{ data: Data }>): Promise<Data | undefined> {
  return request.then(
    ({ data }) => data,
    (error: unknown) => (isFinal(error) ? undefined : Promise.reject(error)),
  );
}

/** Shares each answer, also while it is on its way, among those for whom it is fresh enough. */
class Memory<Value> {
  private readonly entries = new LRUCache<string, { answer: Promise<Value>; at: number; lifeMs: number }>({
    max: MAX_ANSWERS,
  });

  recall(key: string, maxAgeMs: number, ask: () => Promise<Value>): Promise<Value> {
    const known = this.entries.get(key);
    if (known && Date.now() - known.at < Math.min(maxAgeMs, known.lifeMs)) return known.answer;
    const entry = { answer: ask(), at: Date.now(), lifeMs: Number.POSITIVE_INFINITY };
    entry.answer.catch(() => Object.assign(entry, { at: Date.now(), lifeMs: RETRY_MS }));
    this.entries.set(key, entry);
    return entry.answer;
  }
}
