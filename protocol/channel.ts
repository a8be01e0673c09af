// The sandbox's one door: HTTP/2 over the container's stdin and stdout, with the worker as the client.
// HTTP/2 brings streams, back-pressure and cancellation, and lets the sandbox start nothing.
import { z } from "zod";
import { MAX_INPUTS_LENGTH } from "./channel-rules.ts";

export * from "./channel-rules.ts";

export const ObjectId = z.string().regex(/^[0-9a-f]{40}$/);

const Remarks = z.array(z.string().max(1000)).max(100);

export const ScriptEnd = z.object({ exitCode: z.int().min(0).max(255) });

const LfsId = z.string().regex(/^[0-9a-f]{64}$/);

export const Capture = z.object({
  tree: ObjectId,
  leftOut: Remarks,
  warnings: Remarks,
  /** The contents of the LFS files that changed. */
  lfs: z.array(LfsId),
});
export type Capture = z.infer<typeof Capture>;

const Paths = z.array(z.string().max(MAX_INPUTS_LENGTH)).max(MAX_INPUTS_LENGTH);

/** What set-up used of the repository. Paths are bytes, held as Latin-1. A folder that it listed ends in a slash. */
const Inputs = z.object({ read: Paths, rewritten: Paths });
export type Inputs = z.infer<typeof Inputs>;

export const SetupEnd = z.object({ inputs: Inputs.nullable(), leaks: Remarks });

export interface Configuration {
  /** Base64, by path. */
  files: Record<string, string>;
  env: Record<string, string>;
  /** Where the worker's package mirrors are. Offline flags win over these, and `env` over both. */
  mirrorEnv: Record<string, string>;
}

export interface Script {
  /** Run in one bash, which stops at the first that fails. */
  commands: string[];
  /** What the commands export then holds for every later command. */
  keepExports?: boolean;
}

/** What a `program` stream runs. It travels in the `program` header, so keep it to a few kilobytes. */
export interface Program {
  argv: string[];
  /** Added to the commands' environment. */
  env?: Record<string, string>;
}

/** The trailers of a `program` stream. `stderr` is Base64. */
export const ProgramEnd = z.object({ "exit-code": z.coerce.number().int(), stderr: z.string() });

export interface Tag {
  name: string;
  id: string;
}

/** What a commit only points to. Paths are bytes, held as Latin-1. */
export interface Linked {
  /** Those that could be fetched, each before the ones inside it. */
  submodules: { path: string; commit: string }[];
  /** `id` is the pointer's blob, and `oid` what it points to. */
  lfs: { path: string; id: string; oid: string }[];
}

/** The submodules' commits and LFS objects that a sandbox has, and need not be sent. */
export const Holdings = z.array(z.union([ObjectId, LfsId]));

export interface Clone {
  commit: string;
  branch: string;
  tags: Tag[];
  /** Where the history stops, if the repository is a shallow clone. */
  shallow: string[];
  /** Null where the commit has no submodule and no rule for LFS. */
  linked: Linked | null;
}

/** `branch` and `tags` are given where they may differ from the snapshot's. */
export type Checkout = Pick<Clone, "commit"> & Partial<Pick<Clone, "branch" | "tags" | "linked">>;

/** The calls that send one JSON value, and get back lines of output and then one value. */
export interface Calls {
  clone(request: Clone): null;
  run(script: Script): z.infer<typeof ScriptEnd>;
  /** Runs one of the kit's scripts. */
  runAsRoot(argv: string[]): z.infer<typeof ScriptEnd>;
  configure(request: Configuration): null;
  beginSetup(request: { secrets: Record<string, string>; watchReads: boolean }): null;
  /** Takes away processes, network and secrets, and tells where any of the `needles` was left. */
  endSetup(request: { needles: string[] }): z.infer<typeof SetupEnd>;
  /** Makes the container ready to be a snapshot: stops its processes and records what they changed. */
  seal(request: null): null;
  /** Where it needs `linked` and was given none, it does nothing and answers with what it holds. */
  checkout(request: Checkout): z.infer<typeof Holdings> | null;
  /** From here on, changes are the agent's. Needed only if commands ran since the checkout. */
  baseline(request: null): null;
  /** Kills every command, also those in the background. */
  stop(request: null): null;
  capture(request: { stopProcesses: boolean }): Capture;
  /** Opens the proxy port, whose connections the worker picks up through `tunnel` streams. */
  listen(request: {
    /** Whether any host is allowed. */
    online: boolean;
    /** Hosts that bypass it. */
    direct: string[];
  }): null;
  /** Opens another port, which is served in the same way, and answers with its number. */
  openPort(request: null): number;
}

/** The streams that carry plain bytes, or the agent's conversation. */
export type StreamName = "objects" | "lfs" | "result" | "left-out" | "stdout" | "tunnel" | "program" | "agent";

export const CallMessage = z.discriminatedUnion("type", [
  z.object({ type: z.literal("output"), text: z.string() }),
  z.object({ type: z.literal("value"), value: z.unknown() }),
  z.object({ type: z.literal("error"), message: z.string().max(4000) }),
]);
export type CallMessage = z.infer<typeof CallMessage>;
