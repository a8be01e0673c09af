// The API, for a process that lives for milliseconds. Loading `fetch` takes longer than all the rest of a command,
// so this uses plain HTTP.
import type { IncomingMessage } from "node:http";
import { resolve } from "node:path";
import type { z } from "zod";
import { Failure, messageOf } from "../../core/failure.ts";
import addresses from "../../protocol/addresses.ts";
import type { Api, Download } from "../../protocol/api.ts";
import { type AnyInput, type Input, RequestError, requestFor } from "../../protocol/request.ts";
import type { TaskWithPrompt } from "../../protocol/task.ts";
import { findLogin, type Login } from "./logins.ts";

const SILENCE_MS = 60_000;
const ID_LENGTH = 16;

export class Server {
  constructor(private readonly login: Login = findLogin()) {}

  get url(): string {
    return this.login.url;
  }

  async call<Name extends keyof Api>(name: Name, input: Input<Api[Name]>): Promise<z.output<Api[Name]["response"]>> {
    const { method, path } = addresses[name];
    const answer = await jsonOf(await this.open(method, path, input as AnyInput));
    if (answer) return answer as z.output<Api[Name]["response"]>;
    throw new Failure("not_drydock", `What answers at ${this.url} is not Drydock's API. Check the address.`);
  }

  download(id: string, what: Download, attempt?: number): Promise<IncomingMessage> {
    return this.open("GET", `/api/v1/tasks/:id/${what}`, { params: { id }, query: { attempt } });
  }

  events(id: string, after: number): Promise<IncomingMessage> {
    return this.open("GET", "/api/v1/tasks/:id/events", {
      params: { id },
      headers: { "last-event-id": String(after) },
    });
  }

  /** From the start of an id, or from the address of a task's page. */
  async idOf(typed: string): Promise<string> {
    const prefix = /^(?:https?:.*\/tasks\/)?([0-9a-f]+)(?:[/?#].*)?$/.exec(typed.trim().toLowerCase())?.[1];
    if (!prefix) throw new Failure("bad_request", `"${typed}" is not a task's id. \`drydock ls\` lists them.`);
    return prefix.length < ID_LENGTH ? (await this.call("resolveTask", { params: { prefix } })).id : prefix;
  }

  async task(typed: string): Promise<TaskWithPrompt> {
    return this.call("getTask", { params: { id: await this.idOf(typed) } });
  }

  private async open(method: string, path: string, input: AnyInput): Promise<IncomingMessage> {
    const { url, headers, body } = requestFor(this.url, this.login.token, path, input);
    // An import would read each of the module's exports, and one of those loads `fetch`.
    const { request } = process.getBuiltinModule(url.protocol === "https:" ? "node:https" : "node:http");
    const response = await new Promise<IncomingMessage>((answered, reject) => {
      const sent = request(url, { method, headers, timeout: SILENCE_MS }, (response) => {
        // From here on the pace is the reader's, who may be a person with a pager.
        sent.setTimeout(0);
        answered(response);
      });
      sent.on("timeout", () => sent.destroy(new Error("no answer within a minute")));
      sent.on("error", (error: NodeJS.ErrnoException) => {
        const cause = messageOf(error) || error.code;
        reject(new Failure("unreachable", `Cannot reach Drydock at ${this.url} (${cause}).`));
      });
      sent.end(body);
    });
    const {
      statusCode = 0,
      headers: { location },
    } = response;
    if (statusCode < 300) return response;
    const error = new RequestError(statusCode, await jsonOf(response));
    if (statusCode === 401) throw new Failure("unauthorized", `${this.url} refused the token. Run \`drydock login\`.`);
    if (location) throw new Failure("moved", `${this.url} sends its callers on to ${location}. Log in there.`);
    throw error;
  }
}

/** The server knows a folder only by its absolute path. */
export function repositoryNamed(typed: string): string {
  return /^\.\.?(\/|$)/.test(typed) ? resolve(typed) : typed;
}

async function jsonOf(response: IncomingMessage): Promise<object | null> {
  let text = "";
  for await (const piece of response.setEncoding("utf8")) text += piece;
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}
