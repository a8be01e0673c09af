import pLimit from "p-limit";
import pg from "pg";
import type { FromTerminal, ToTerminal } from "../../protocol/terminal.ts";
import { Failure } from "../failure.ts";
import type { Log } from "../log.ts";
import { shorten } from "../text.ts";

const PING_MS = 5000;
const SILENCE_MS = 30_000;
const MAX_REASON_LENGTH = 1200;

/** Which files a terminal opens on. */
export interface TerminalPlace {
  taskId: string;
  attempt: number | undefined;
}

/** What each end sends. The worker claims, the orchestrator says what to open, and then the browser talks. */
interface Says {
  orchestrator: ToTerminal | ({ type: "open" } & TerminalPlace) | { type: "close" };
  worker: FromTerminal | { type: "claimed" };
}
type Side = keyof Says;
type Other<Own extends Side> = Exclude<Side, Own>;

/**
 * One end of a terminal's line between an orchestrator and a worker, who share only the database. Messages are
 * notifications, so they keep their order and nothing that is typed is stored. Each must fit in 8,000 bytes.
 */
export class Relay<Own extends Side> {
  private readonly client: pg.Client;
  private readonly inOrder = pLimit(1);
  private readonly lost = new AbortController();
  private readonly timers: NodeJS.Timeout[] = [];

  constructor(
    databaseUrl: string,
    private readonly id: string,
    private readonly side: Own,
  ) {
    this.client = new pg.Client({
      connectionString: databaseUrl,
      keepAlive: true,
      connectionTimeoutMillis: SILENCE_MS,
      query_timeout: SILENCE_MS,
    });
    this.client.on("error", () => this.lose("the database"));
  }

  /** Aborts when the other end or the database is gone. */
  get signal(): AbortSignal {
    return this.lost.signal;
  }

  /** Returns false if another process is already this end. */
  async connect(onMessage: (message: Says[Other<Own>]) => void): Promise<boolean> {
    await this.client.connect().catch((error: unknown) => {
      this.lose("the database");
      throw error;
    });
    const own = this.channelOf(this.side);
    const { rows } = await this.client.query("SELECT pg_try_advisory_lock(hashtextextended($1, 0)) AS won", [own]);
    if (!rows[0].won) return false;

    const other = this.side === "worker" ? "orchestrator" : "worker";
    const silence = setTimeout(() => this.lose(`the ${other}`), SILENCE_MS);
    this.timers.push(
      silence,
      setInterval(() => this.notify(""), PING_MS),
    );
    this.client.on("notification", ({ payload }) => {
      silence.refresh();
      if (payload) onMessage(JSON.parse(payload));
    });
    await this.client.query(`LISTEN ${pg.escapeIdentifier(this.channelOf(other))}`);
    return true;
  }

  /** Never rejects: a failure aborts `signal`. */
  send(message: Says[Own]): Promise<void> {
    return this.notify(JSON.stringify(message));
  }

  /** Waits for what is still to be sent. */
  async close(): Promise<void> {
    for (const timer of this.timers) clearTimeout(timer);
    await this.inOrder(() => this.client.end());
  }

  private async notify(payload: string): Promise<void> {
    if (this.signal.aborted) return;
    const query = () => this.client.query("SELECT pg_notify($1, $2)", [this.channelOf(this.side), payload]);
    await this.inOrder(query).catch(() => this.lose("the database"));
  }

  private channelOf(sender: Side): string {
    return `drydock_terminal_${this.id}_${sender}`;
  }

  private lose(what: string): void {
    this.lost.abort(new Failure("terminal_lost", `The connection to ${what} was lost.`));
  }
}

/** Why a terminal ended, in words for its user that fit in one message. */
export function reasonFor(error: unknown, log: Log): string {
  if (error instanceof Failure) return shorten(error.message, MAX_REASON_LENGTH);
  log.error({ err: error }, "a terminal failed unexpectedly");
  return "Drydock itself failed. The server's log has the details.";
}
