import type { z } from "zod";
import { type Api, ApiError, api, type Download, type Operation } from "./api.ts";

type Part<Key extends string, Op> = Op extends Record<Key, z.ZodType> ? Record<Key, z.input<Op[Key]>> : unknown;
type Input<Op> = Part<"params", Op> & Part<"body", Op> & Partial<Part<"query", Op>> & RequestOptions;

interface RequestOptions {
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

interface AnyInput extends RequestOptions {
  params?: Record<string, string>;
  query?: Record<string, string | number | undefined>;
  body?: unknown;
}

export class RequestError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export class Client {
  /** Without a token, a browser's session cookie does the work. */
  constructor(
    private readonly url: string,
    private readonly token?: string,
  ) {}

  async call<Name extends keyof Api>(name: Name, input: Input<Api[Name]>): Promise<z.output<Api[Name]["response"]>> {
    const { method, path }: Operation = api[name];
    const response = await this.send(method, path, input as AnyInput);
    return (await response.json()) as z.output<Api[Name]["response"]>;
  }

  download(id: string, what: Download, query: { file?: number; attempt?: number } = {}): Promise<Response> {
    return this.send("GET", `/api/v1/tasks/:id/${what}`, { params: { id }, query });
  }

  private async send(method: string, path: string, input: AnyInput): Promise<Response> {
    const filledPath = path.replace(/:(\w+)/g, (_, name: string) => encodeURIComponent(input.params?.[name] ?? ""));
    const url = new URL(filledPath, this.url);
    for (const [name, value] of Object.entries(input.query ?? {})) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    const headers = new Headers(input.headers);
    if (this.token) headers.set("authorization", `Bearer ${this.token}`);
    if (input.body) headers.set("content-type", "application/json");

    const response = await fetch(url, { method, headers, body: JSON.stringify(input.body), signal: input.signal });
    if (response.ok) return response;
    const error = ApiError.safeParse(await response.json().catch(() => null)).data;
    throw new RequestError(response.status, error?.code ?? "http", error?.message ?? `HTTP ${response.status}`);
  }
}
