import type { z } from "zod";
import type { Hub } from "./hub.ts";
import type { Actor, App } from "./records.ts";

/** An answer that is not a plain 200. A handler returns it, or throws it from any depth. */
export class Reply {
  constructor(
    readonly status: number,
    readonly body?: unknown,
    readonly headers: Record<string, string> = {},
  ) {}

  /** For callers that expect exceptions. */
  toError(): Error {
    const { message, errors } = this.body as { message: string; errors?: unknown[] };
    return new Error(errors ? `${message}: ${JSON.stringify(errors)}` : message);
  }
}

export interface Call {
  hub: Hub;
  /** Undefined when no credential was sent. */
  actor: Actor | undefined;
  /** Set in place of `actor` on the calls that take an app's JWT. */
  app?: App;
  url: URL;
  params: Record<string, string>;
  body: unknown;
}

/** Handlers by method and path, written as in GitHub's reference. `{name+}` may hold slashes. */
export type Routes = Record<string, (call: Call) => unknown>;

export const created = (body: unknown) => new Reply(201, body);
export const noContent = () => new Reply(204);
export const redirect = (location: string) => new Reply(302, "", { location });
export const notFound = () => refusal(404, "Not Found");

export function refusal(status: number, message: string, errors?: unknown[]): Reply {
  const documentation_url = "https://docs.github.com/rest";
  return new Reply(status, { message, errors, documentation_url, status: String(status) });
}

export function invalid(resource: string, error: { field?: string; code?: string; message?: string }): Reply {
  return refusal(422, "Validation Failed", [{ resource, code: "custom", ...error }]);
}

export function found<T>(value: T | undefined): T {
  if (value === undefined) throw notFound();
  return value;
}

/** The record that the path's `{id}` names. */
export function byId<T extends { id: number }>(call: Call, records: T[]): T {
  return found(records.find(({ id }) => String(id) === call.params.id));
}

export function parse<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input ?? {});
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) => `For 'properties/${path.join("/")}', ${message}.`);
  throw refusal(422, `Invalid request.\n\n${faults.join("\n")}`);
}

export function checkLengths(resource: string, fields: { title?: string; body?: string | null }): void {
  const limits = { title: 256, body: 65_536 };
  for (const field of ["title", "body"] as const) {
    if ([...(fields[field] ?? "")].length <= limits[field]) continue;
    throw invalid(resource, { field, message: `${field} is too long (maximum is ${limits[field]} characters)` });
  }
}

/** Runs `handle`, and gives its outcome as a reply whether it was returned or thrown. */
export async function replyOf(handle: () => unknown): Promise<Reply> {
  try {
    const outcome = await handle();
    return outcome instanceof Reply ? outcome : new Reply(200, outcome);
  } catch (error) {
    if (error instanceof Reply) return error;
    throw error;
  }
}

/** The parameters in `line` ("GET /a/b"), if it fits `route` ("GET /a/{name}"). */
export function matchRoute(route: string, line: string): Record<string, string> | undefined {
  const pattern = route.replace(/\{(\w+)(\+?)\}/g, (_, name, slashes) => `(?<${name}>${slashes ? ".+" : "[^/]+"})`);
  const match = new RegExp(`^${pattern}$`).exec(line);
  if (!match) return undefined;
  return Object.fromEntries(Object.entries(match.groups ?? {}).map(([key, value]) => [key, decodeURIComponent(value)]));
}

/** JSON in which a bigint is a plain number, with all its digits. */
export function toJson(value: unknown): string {
  const marked = JSON.stringify(value, (_, field) => (typeof field === "bigint" ? `\0${field}` : field));
  return marked.replace(/"\\u0000(\d+)"/g, "$1");
}
