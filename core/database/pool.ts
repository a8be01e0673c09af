import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";

const PATIENCE_MS = 15_000;
const RETRY_MS = 250;
/** Nothing listens, or the server is starting or stopping. */
const PASSING = ["ECONNREFUSED", "ECONNRESET", "ENOENT", "57P03"];

/** Firewalls forget an idle connection within minutes, and the system's first probe would come after two hours. */
export const KEEP_ALIVE = { keepAlive: true, keepAliveInitialDelayMillis: 30_000 };

type Connected = (error: Error | undefined, client: pg.PoolClient | undefined, done: () => void) => void;

/** Waits out a restart of the server. Only connecting is tried again, so no statement runs twice. */
export class PatientPool extends pg.Pool {
  private hasConnected = false;

  override connect(): Promise<pg.PoolClient>;
  override connect(callback: Connected): void;
  override connect(callback?: Connected): Promise<pg.PoolClient> | undefined {
    const connecting = this.connectPatiently();
    if (!callback) return connecting;
    // The pool's own `query` calls it this way.
    connecting.then(
      (client) => callback(undefined, client, client.release),
      (error: Error) => callback(error, undefined, () => {}),
    );
  }

  private async connectPatiently(): Promise<pg.PoolClient> {
    for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(RETRY_MS)) {
      try {
        const client = await super.connect();
        this.hasConnected = true;
        return client;
      } catch (error) {
        const { code = "" } = error as NodeJS.ErrnoException;
        if (!this.hasConnected || !PASSING.includes(code) || Date.now() > deadline) throw error;
      }
    }
  }
}
