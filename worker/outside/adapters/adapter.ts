import type { ToolResult } from "../../../protocol/agent.ts";
import { KIT, type Program } from "../../../protocol/channel.ts";
import type { Call } from "../../../protocol/tool-calls.ts";
import type { Wire } from "../wires/wire.ts";

/** Where an agent's npm package is unpacked. */
export const PACKAGE = `${KIT}/package`;

/** Longer than any model call with its retries, so that an agent never gives up on one. */
export const PATIENCE_MS = 24 * 3_600_000;

/** All that Drydock knows of one outside agent. */
export interface Adapter {
  title: string;
  /** Its makers' package with the program for Linux, at the version that the rest was tested with. */
  npmPackage(arch: "x64" | "arm64"): string;
  wire: Wire;
  /**
   * Runs it unattended, with its prompt on stdin and its model at `url`. It must not call home, update itself,
   * compact, or read instructions and settings from the working files, which anyone may have written.
   */
  program(options: { url: string; modelId: string }): Program;
  /** Those of its tools that the model is offered. The others need a network, a person or a model of their own. */
  tools: string[];
  /** Those that are offered too, if the run keeps its changes. */
  editingTools: string[];
  /** Mends a result, where the agent says too much or its wire format too little. */
  tidy?(result: ToolResult): ToolResult;
  /** A call as people and the rules should see it, where `mendCall` does not know. */
  asOurs?(call: Call): Call | undefined;
  /** The call after which a refused one will work, if it was refused for what an earlier process knew. */
  remedy?(call: Call, output: string): Call | undefined;
}
