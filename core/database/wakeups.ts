import { EventEmitter } from "node:events";
import pg from "pg";
import type { Log } from "../log.ts";
import { KEEP_ALIVE } from "./pool.ts";

/** NOTIFY channels. A payload is an id at most: listeners read the rest from the tables. */
export const TASK_CHANGED = "drydock_task_changed";
export const TASK_ADDRESSED = "drydock_task_addressed";
export const REPOSITORY_WANTED = "drydock_repository_wanted";
export const ERRAND_ADDED = "drydock_errand_added";
export const MODELS_CHANGED = "drydock_models_changed";
export const TERMINAL_WANTED = "drydock_terminal_wanted";

interface Signals {
  [TASK_CHANGED]: [taskId: string];
  /** Someone sent the task a message, or cancelled it. */
  [TASK_ADDRESSED]: [taskId: string];
  [REPOSITORY_WANTED]: [repositoryId: string];
  [ERRAND_ADDED]: [];
  [MODELS_CHANGED]: [];
  [TERMINAL_WANTED]: [terminalId: string];
  /** The connection was down, so any wake-up may have been missed. */
  reconnected: [];
}

const RECONNECT_MS = 1000;
const PING_DEADLINE_MS = 30_000;

export class Wakeups extends EventEmitter<Signals> {
  private client: pg.Client | undefined;
  private retry: NodeJS.Timeout | undefined;
  private closed = false;
  private connectedAt = 0;

  constructor(
    private readonly url: string,
    private readonly log: Log,
  ) {
    super();
    this.setMaxListeners(0);
  }

  async connect(): Promise<void> {
    const client = new pg.Client({ connectionString: this.url, ...KEEP_ALIVE });
    this.client = client;
    this.connectedAt = Date.now();
    client.on("notification", ({ channel, payload = "" }) => this.emit(channel as typeof TASK_CHANGED, payload));
    client.on("error", (err) => this.log.warn({ err }, "lost the database's notifications"));
    client.once("end", () => {
      if (!this.closed) this.retry = setTimeout(() => this.reconnect(), RECONNECT_MS);
    });
    await client.connect();
    const channels = [TASK_CHANGED, TASK_ADDRESSED, REPOSITORY_WANTED, ERRAND_ADDED, MODELS_CHANGED, TERMINAL_WANTED];
    await client.query(channels.map((channel) => `LISTEN ${channel};`).join(""));
  }

  /** Calls `wake` whenever there may be news of this task. Returns the way to stop. */
  watch(channel: typeof TASK_CHANGED | typeof TASK_ADDRESSED, taskId: string, wake: () => void): () => void {
    const onNotification = (id: string): void => {
      if (id === taskId) wake();
    };
    this.on(channel, onNotification).on("reconnected", wake);
    return () => this.off(channel, onNotification).off("reconnected", wake);
  }

  /** Whether the database has been out of reach at any moment since then. */
  async wasCutSince(time: number): Promise<boolean> {
    const ping = { text: "SELECT 1", query_timeout: PING_DEADLINE_MS };
    return this.connectedAt > time || !(await this.client?.query(ping).catch(() => undefined));
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.retry);
    await this.client?.end();
  }

  private reconnect(): void {
    this.connect().then(
      () => this.emit("reconnected"),
      () => this.client?.end(),
    );
  }
}
