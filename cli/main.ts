import { program } from "commander";
import { readConfig } from "../core/config.ts";
import { Failure } from "../core/failure.ts";
import { version } from "../core/package.ts";

program.name("drydock").description("A self-hosted orchestrator for coding agents.").version(version);

program
  .command("up")
  .description("start the database, the worker and the dashboard, until Ctrl-C")
  .action(async () => {
    const config = readConfig();
    await (await import("./up.ts")).up(config);
  });

program
  .command("doctor")
  .description("check all that Drydock needs, and say how to mend what is wrong")
  .action(async () => {
    const config = readConfig();
    if (!(await (await import("./doctor.ts")).doctor(config))) process.exitCode = 1;
  });

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof Failure ? `✗ ${error.message}` : error);
  process.exitCode = 1;
}
// A client that was cut off half-way may still hold a socket open.
process.exit();
