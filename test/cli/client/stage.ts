import { afterAll } from "vitest";
import { startDrydock } from "../../support/drydock.ts";
import { startGitHub } from "../../support/github/index.ts";
import { startModel } from "../../support/model.ts";
import { commandLine } from "../command.ts";

export const [model, github] = await Promise.all([startModel(), startGitHub()]);
export const drydock = await startDrydock({
  model,
  github,
  env: { DRYDOCK_CONCURRENCY: "6", DRYDOCK_GITHUB_WRITE_SECONDS: "0.01" },
});
afterAll(async () => {
  await drydock.close();
  await Promise.all([model.close(), github.close()]);
});

/** On the machine where Drydock runs, with no login. */
export const cli = commandLine({ DRYDOCK_DATA_DIR: drydock.dataDir });
