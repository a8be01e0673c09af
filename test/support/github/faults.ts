import type { IncomingHttpHeaders } from "node:http";
import { matchRoute, Reply, refusal } from "./http.ts";

export interface LoggedRequest {
  method: string;
  /** Without the query, and without Enterprise Server's prefix. */
  path: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  body: unknown;
  /** Unset until it is answered. */
  status?: number;
}

type Outcome = { status: number; message?: string; body?: unknown; headers?: Record<string, string> } | "hang up";

/** An answer in place of the real one. A function can wait or act first, and return nothing to let the request be. */
export type Fault = Outcome | ((request: LoggedRequest) => unknown);

/** Faults that wait for their requests. */
export class Faults {
  private readonly waiting: { route: string | RegExp; fault: Fault; times: number }[] = [];

  /** `route` is like "POST /repos/{owner}/{repo}/pulls". Returns a function that withdraws the fault. */
  readonly add = (route: string | RegExp, fault: Fault, { times = 1 } = {}): (() => void) => {
    const entry = { route, fault, times };
    this.waiting.push(entry);
    return () => {
      entry.times = 0;
    };
  };

  async strike(request: LoggedRequest): Promise<Reply | "hang up" | undefined> {
    const line = `${request.method} ${request.path}`;
    const entry = this.waiting.find(
      ({ route, times }) => times > 0 && (route instanceof RegExp ? route.test(line) : matchRoute(route, line)),
    );
    if (!entry) return undefined;
    entry.times--;
    const outcome = typeof entry.fault === "function" ? await entry.fault(request) : entry.fault;
    if (!isOutcome(outcome)) return undefined;
    if (outcome === "hang up") return outcome;
    const { status, message = "Server Error", body = refusal(status, message).body, headers } = outcome;
    return new Reply(status, body, headers);
  }
}

function isOutcome(value: unknown): value is Outcome {
  return value === "hang up" || typeof Object(value).status === "number";
}
