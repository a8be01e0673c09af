import { CommanderError, program } from "commander";
import { Failure } from "../core/failure.ts";
import { version } from "../core/package.ts";
import { RequestError } from "../protocol/request.ts";
import { addClientCommands } from "./client/commands.ts";
import { EXIT } from "./client/exit-codes.ts";
import { drained, printJson, styled, tell } from "./client/output.ts";
import { addServerCommands } from "./server-commands.ts";

const EXAMPLES = `
Examples:
  drydock up
  drydock run --wait "Make the retry delay configurable"
  drydock ls
  drydock apply 3fa8

\`drydock help COMMAND\` says more about each.`;

let wantsJson = false;

program
  .name("drydock")
  .description("A self-hosted orchestrator for coding agents.")
  .version(version)
  .addHelpText("after", EXAMPLES)
  .exitOverride()
  .hook("preAction", (_, command) => {
    wantsJson = command.opts().json;
  });
addClientCommands(program);
addServerCommands(program);

await program.parseAsync().catch((error: unknown) => explain(named(error)));
await Promise.all([process.stdout, process.stderr].map(drained));
// A client that was cut off half-way may still hold a socket open.
process.exit();

function named(error: unknown): unknown {
  const wasCutOff = error instanceof Error && "code" in error && error.code === "ECONNRESET";
  return wasCutOff ? new Failure("unreachable", "The connection was lost before the answer was whole.") : error;
}

function explain(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode && EXIT.usage;
  } else if (error instanceof Failure || error instanceof RequestError) {
    if (wantsJson) printJson({ code: error.code, message: error.message });
    tell(styled("red", "✗ "), error.message);
    process.exitCode = error.code === "usage" ? EXIT.usage : EXIT.error;
  } else {
    tell(process.getBuiltinModule("node:util").inspect(error));
    process.exitCode = EXIT.error;
  }
}
