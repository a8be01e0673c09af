// What every client of the API needs, whatever carries its requests.
import type { z } from "zod";
import type { ApiError } from "./api.ts";

type Part<Key extends string, Op> = Op extends Record<Key, z.ZodType> ? Record<Key, z.input<Op[Key]>> : unknown;

/** What one call of the API's table takes. */
export type Input<Op> = Part<"params", Op> & Part<"body", Op> & Partial<Part<"query", Op>> & RequestOptions;

interface RequestOptions {
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

export interface AnyInput extends RequestOptions {
  params?: Record<string, string>;
  query?: Record<string, unknown>;
  body?: unknown;
}

export interface PlainRequest {
  url: URL;
  headers: Record<string, string>;
  body: string | undefined;
}

export class RequestError extends Error {
  readonly code: string;

  /** `body` may be anything, since a proxy can answer in Drydock's place. */
  constructor(
    readonly status: number,
    body: Partial<ApiError> | null,
  ) {
    super(String(body?.message ?? `HTTP ${status}`));
    this.code = String(body?.code ?? "http");
  }
}

export function requestFor(server: string, token: string | undefined, path: string, input: AnyInput): PlainRequest {
  const filledPath = path.replace(/:(\w+)/g, (_, name: string) => encodeURIComponent(input.params?.[name] ?? ""));
  const url = new URL(filledPath, server);
  for (const [name, value] of Object.entries(input.query ?? {})) {
    if (value !== undefined) url.searchParams.set(name, String(value));
  }
  const headers = { ...input.headers };
  if (token) headers.authorization = `Bearer ${token}`;
  if (input.body) headers["content-type"] = "application/json";
  return { url, headers, body: JSON.stringify(input.body) };
}
