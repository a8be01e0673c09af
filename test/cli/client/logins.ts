import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { temporaryFolder } from "../../support/folders.ts";
import { CLOSED_ADDRESS, serve } from "../../support/loopback.ts";
import { commandLine } from "../command.ts";
import { cli, drydock } from "./stage.ts";

describe.concurrent("logging in", () => {
  test("elsewhere, a token is checked, saved privately, and forgotten", async () => {
    const config = temporaryFolder("config");
    const remote = commandLine({ DRYDOCK_DATA_DIR: temporaryFolder("empty"), XDG_CONFIG_HOME: config });
    expect((await remote(["login", drydock.url], { input: "wrong\n" })).stderr).toContain("refused the token");
    expect((await remote(["ls"])).stderr).toContain("No Drydock is running here.");

    expect((await remote(["login", `${drydock.url}/`], { input: `${drydock.token}\r\n` })).stdout).toContain(
      "as admin",
    );
    expect(statSync(join(config, "drydock/login.json")).mode & 0o777).toBe(0o600);
    expect((await remote(["ls"])).exitCode).toBe(0);
    await remote(["logout"]);
    expect((await remote(["ls"])).exitCode).toBe(1);
    expect((await remote(["login", `${drydock.url}/#token=${drydock.token}`])).exitCode).toBe(0);
  });

  test("a stored token goes to no other server, nor to the port of a Drydock that has died", async () => {
    const seen: unknown[] = [];
    const other = await serve(async (request, response) => {
      seen.push(request.headers.authorization);
      response.end("<html>");
    });
    expect((await cli(["ls"], { env: { DRYDOCK_URL: other.url } })).stderr).toContain("There is no token for");

    const ended = cli(["--version"]);
    await ended;
    const dataDir = temporaryFolder("data");
    writeFileSync(join(dataDir, "login.json"), JSON.stringify({ url: other.url, token: "old", pid: ended.pid }));
    expect((await cli(["ls"], { env: { DRYDOCK_DATA_DIR: dataDir } })).stderr).toContain("No Drydock is running");

    const named = await cli(["ls"], { env: { DRYDOCK_URL: other.url, DRYDOCK_TOKEN: "named" } });
    await other.close();
    expect([named.stderr, seen]).toEqual([expect.stringContaining("is not Drydock's API"), ["Bearer named"]]);
  });

  test("a server that cannot be reached is named", async () => {
    const { stderr } = await cli(["ls"], { env: { DRYDOCK_URL: `http://${CLOSED_ADDRESS}`, DRYDOCK_TOKEN: "t" } });
    expect(stderr).toContain(`Cannot reach Drydock at http://${CLOSED_ADDRESS}`);
  });
});
