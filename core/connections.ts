import type { z } from "zod";
import { type Connections, GitHubConnection, ModelConnection } from "../protocol/connections.ts";
import type { Config } from "./config.ts";
import type { Database } from "./database/client.ts";
import type { Vault } from "./secrets.ts";

const SAVED = { model: ModelConnection, github: GitHubConnection };
type Saved = { [Key in keyof typeof SAVED]: z.infer<(typeof SAVED)[Key]> };

/** The model and GitHub access: what the environment sets, or else what was saved in the dashboard. */
export class ConnectionStore {
  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly vault: Vault,
  ) {}

  async model(): Promise<ModelConnection | undefined> {
    return this.config.model ?? (await this.read("model"));
  }

  async githubToken(): Promise<string | undefined> {
    return this.config.githubToken ?? (await this.read("github"))?.token;
  }

  async describe(): Promise<Connections> {
    const [model, token] = await Promise.all([this.model(), this.githubToken()]);
    const source = (fromEnvironment: unknown) => (fromEnvironment ? "environment" : "dashboard");
    return {
      model: model ? { model: model.model, baseUrl: model.baseUrl ?? null, source: source(this.config.model) } : null,
      github: token ? { source: source(this.config.githubToken) } : null,
    };
  }

  async save<Key extends keyof Saved>(key: Key, connection: Saved[Key]): Promise<void> {
    const value = this.vault.seal(JSON.stringify(connection));
    await this.db.setting.upsert({ where: { key }, create: { key, value }, update: { value } });
  }

  private async read<Key extends keyof Saved>(key: Key): Promise<Saved[Key] | undefined> {
    const row = await this.db.setting.findUnique({ where: { key } });
    return row ? (SAVED[key].parse(JSON.parse(this.vault.unseal(row.value))) as Saved[Key]) : undefined;
  }
}
