import { z } from "zod";
import { type Connections, GitHubConnection } from "../protocol/connections.ts";
import type { ModelConnection } from "../protocol/models.ts";
import type { Config } from "./config.ts";
import type { Database, Transaction } from "./database/client.ts";
import { MODELS_CHANGED } from "./database/wakeups.ts";
import { Lineup, SavedModels } from "./models/lineup.ts";
import type { Vault } from "./secrets.ts";

/** As GitHub gives it at the end of the manifest flow. */
export const GitHubApp = z.object({
  id: z.number(),
  name: z.string(),
  html_url: z.url(),
  pem: z.string(),
  client_id: z.string(),
  client_secret: z.string(),
  webhook_secret: z.string().nullish(),
});
export type GitHubApp = z.infer<typeof GitHubApp>;

const SAVED = { models: SavedModels, github: GitHubConnection, githubApp: GitHubApp };
type Saved = { [Key in keyof typeof SAVED]: z.infer<(typeof SAVED)[Key]> };

/** The models and GitHub access: what the environment sets, or else what was saved in the dashboard. */
export class ConnectionStore {
  private lineup: Promise<Lineup> | undefined;

  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly vault: Vault,
  ) {}

  /** Read once, and again after a change, so that starting a task needs no query for it. */
  models(): Promise<Lineup> {
    this.lineup ??= this.read("models").then(
      (saved) => new Lineup(this.config, saved),
      (error: unknown) => {
        this.forgetModels();
        throw error;
      },
    );
    return this.lineup;
  }

  async requireModel(name?: string): Promise<ModelConnection> {
    return (await this.models()).require(name);
  }

  /** Saves what `change` returns over what is there, one change at a time, and tells every process. */
  async changeModels(change: (current: Lineup) => SavedModels): Promise<void> {
    await this.db.$transaction(async (tx) => {
      await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${MODELS_CHANGED})), pg_notify(${MODELS_CHANGED}, '')`;
      const saved = await this.read("models", tx);
      await this.save("models", { ...saved, ...change(new Lineup(this.config, saved)) }, tx);
    });
    this.forgetModels();
  }

  forgetModels(): void {
    this.lineup = undefined;
  }

  async githubToken(): Promise<string | undefined> {
    return this.config.githubToken ?? (await this.read("github"))?.token;
  }

  githubApp(): Promise<GitHubApp | undefined> {
    return this.read("githubApp");
  }

  async describe(): Promise<Connections> {
    const [lineup, token, app] = await Promise.all([this.models(), this.githubToken(), this.githubApp()]);
    const model = lineup.all[0]?.model;
    const source = (fromEnvironment: unknown) => (fromEnvironment ? "environment" : "dashboard");
    return {
      model: model ? { model, source: source(lineup.isFromEnvironment(model)) } : null,
      github: token ? { source: source(this.config.githubToken) } : null,
      githubApp: app ? { name: app.name, installUrl: `${app.html_url}/installations/new` } : null,
      mention: this.config.mention,
      label: this.config.label,
    };
  }

  async save<Key extends keyof Saved>(key: Key, connection: Saved[Key], db: Transaction = this.db): Promise<void> {
    const value = this.vault.seal(JSON.stringify(connection));
    await db.setting.upsert({ where: { key }, create: { key, value }, update: { value } });
  }

  private async read<Key extends keyof Saved>(key: Key, db: Transaction = this.db): Promise<Saved[Key] | undefined> {
    const row = await db.setting.findUnique({ where: { key } });
    return row ? (SAVED[key].parse(JSON.parse(this.vault.unseal(row.value))) as Saved[Key]) : undefined;
  }
}
