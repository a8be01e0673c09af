import { z } from "zod";
import { type Connections, GitHubConnection, ModelConnection, providerOf } from "../protocol/connections.ts";
import type { Config } from "./config.ts";
import type { Database } from "./database/client.ts";
import { Failure } from "./failure.ts";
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

const SAVED = { model: ModelConnection, github: GitHubConnection, githubApp: GitHubApp };
type Saved = { [Key in keyof typeof SAVED]: z.infer<(typeof SAVED)[Key]> };

/** The model and GitHub access: what the environment sets, or else what was saved in the dashboard. */
export class ConnectionStore {
  private savedModel: ModelConnection | undefined;

  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly vault: Vault,
  ) {}

  async model(): Promise<ModelConnection | undefined> {
    if (this.config.model) return this.config.model;
    this.savedModel ??= await this.read("model");
    return this.savedModel;
  }

  /** The install's model, or another by name. That one gets the install's key if it has the same provider. */
  async requireModel(name?: string): Promise<ModelConnection> {
    const own = await this.model();
    if (!name) {
      if (own) return own;
      throw new Failure(
        "model_not_set",
        "No model is set. Connect one in the dashboard's Settings, or set DRYDOCK_MODEL.",
      );
    }
    const provider = providerOf(name);
    if (own && providerOf(own.model) === provider) return { ...own, model: name };
    const apiKey = this.config.providerKeys[provider];
    if (apiKey || provider === "replay") return { model: name, apiKey };
    throw new Failure(
      "model_not_set",
      `There is no key for ${name}. Set the provider's usual variable, or name a model of the install's provider.`,
    );
  }

  /** Another process may have changed the saved models. */
  forgetModels(): void {
    this.savedModel = undefined;
  }

  async githubToken(): Promise<string | undefined> {
    return this.config.githubToken ?? (await this.read("github"))?.token;
  }

  githubApp(): Promise<GitHubApp | undefined> {
    return this.read("githubApp");
  }

  async describe(): Promise<Connections> {
    const [model, token, app] = await Promise.all([this.model(), this.githubToken(), this.githubApp()]);
    const source = (fromEnvironment: unknown) => (fromEnvironment ? "environment" : "dashboard");
    return {
      model: model ? { model: model.model, baseUrl: model.baseUrl ?? null, source: source(this.config.model) } : null,
      github: token ? { source: source(this.config.githubToken) } : null,
      githubApp: app ? { name: app.name, installUrl: `${app.html_url}/installations/new` } : null,
      mention: this.config.mention,
      label: this.config.label,
    };
  }

  async save<Key extends keyof Saved>(key: Key, connection: Saved[Key]): Promise<void> {
    const value = this.vault.seal(JSON.stringify(connection));
    await this.db.setting.upsert({ where: { key }, create: { key, value }, update: { value } });
    this.forgetModels();
  }

  private async read<Key extends keyof Saved>(key: Key): Promise<Saved[Key] | undefined> {
    const row = await this.db.setting.findUnique({ where: { key } });
    return row ? (SAVED[key].parse(JSON.parse(this.vault.unseal(row.value))) as Saved[Key]) : undefined;
  }
}
