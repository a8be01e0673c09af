// The commands that run or look after an install. Each loads its code only when it is called.
import type { Command } from "commander";
import type { Config } from "../core/config.ts";

const readConfig = async (): Promise<Config> => (await import("../core/config.ts")).readConfig();

const PARTS = {
  up: "start the database, the worker and the dashboard, until Ctrl-C",
  orchestrator: "serve the API and the dashboard, for workers that run elsewhere",
  worker: "take tasks from the queue, until SIGTERM drains it",
} as const;

export function addServerCommands(program: Command): void {
  program.commandsGroup("Running Drydock:");
  for (const [name, description] of Object.entries(PARTS)) {
    program
      .command(name)
      .description(description)
      .action(async () => {
        const config = await readConfig();
        await (await import("./up.ts"))[name as keyof typeof PARTS](config);
      });
  }

  program
    .command("doctor")
    .description("check all that Drydock needs, and say how to mend what is wrong")
    .action(async () => {
      const config = await readConfig();
      if (!(await (await import("./doctor.ts")).doctor(config))) process.exitCode = 1;
    });

  program
    .command("backup")
    .description("write all of the install's data to a file, also while it runs")
    .argument("[file]", "a new file, or - for stdout; by default it is named after the time")
    .addHelpText("after", "\nExamples:\n  drydock backup\n  drydock backup - | ssh vault 'cat > drydock.backup'")
    .action(async (file) => (await import("./backup.ts")).backup(await readConfig(), file));

  program
    .command("restore")
    .description("load a backup into the data folder, or into DRYDOCK_DATABASE_URL")
    .argument("<file>", "the backup, or - for stdin")
    .option("--overwrite", "first delete the data that is there")
    .option("--without-secrets", "leave out saved keys and secrets, if the encryption key is lost")
    .addHelpText("after", "\nExamples:\n  DRYDOCK_ENCRYPTION_KEY=$(cat encryption-key) drydock restore drydock.backup")
    .action(async (file, options) => (await import("./backup.ts")).restore(await readConfig(), file, options));
}
