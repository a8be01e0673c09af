import type { z } from "zod";
import addresses from "./addresses.ts";
import type { Api, ApiError, DiffQuery, Download, Operation } from "./api.ts";
import { type AnyInput, type Input, type PlainRequest, RequestError, requestFor } from "./request.ts";

export { RequestError };

export type Transport = (
  url: URL,
  request: Omit<PlainRequest, "url"> & { method: Operation["method"]; signal: AbortSignal | undefined },
) => Promise<Response>;

export class Client {
  /** Without a token, a browser's session cookie does the work. */
  constructor(
    private readonly url: string,
    private readonly token?: string,
    private readonly transport: Transport = (url, request) => fetch(url, request),
  ) {}

  async call<Name extends keyof Api>(name: Name, input: Input<Api[Name]>): Promise<z.output<Api[Name]["response"]>> {
    const { method, path } = addresses[name];
    const response = await this.send(method, path, input as AnyInput);
    return (await response.json()) as z.output<Api[Name]["response"]>;
  }

  download(id: string, what: Download, query: z.input<typeof DiffQuery> = {}): Promise<Response> {
    return this.send("GET", `/api/v1/tasks/:id/${what}`, { params: { id }, query });
  }

  private async send(method: Operation["method"], path: string, input: AnyInput): Promise<Response> {
    const { url, ...request } = requestFor(this.url, this.token, path, input);
    const response = await this.transport(url, { ...request, method, signal: input.signal });
    if (response.ok) return response;
    throw new RequestError(response.status, (await response.json().catch(() => null)) as ApiError | null);
  }
}
