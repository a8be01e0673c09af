import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { execa } from "execa";
import { Failure } from "../core/failure.ts";
import { type Connection, connect } from "./engine-client.ts";
import {
  asRoot,
  type Command,
  findProcess,
  isRoot,
  lastLines,
  readIfPresent,
  SEARCH_PATH,
  waitForExit,
  waitUntil,
} from "./processes.ts";
import { say } from "./progress.ts";
import { makePrivateFolder, runtimeFolder } from "./runtime-folder.ts";

/** After a crash it first clears away every container. An engine that fails exits, and is not waited for. */
const START_TIMEOUT_MS = 5 * 60_000;
const STOP_TIMEOUT_MS = 30_000;
/** Sandboxes have no network, so the engine can leave the host's interfaces and firewall alone. */
const NO_NETWORK = ["--bridge=none", "--iptables=false", "--ip6tables=false", "--ip-forward=false", "--ip-masq=false"];
/**
 * Arguments: a pid file, a log, then the command. Only what sudo starts can leave the terminal's session, as sudo
 * itself needs the terminal; and the pid is on file when this returns, long before dockerd would write it.
 */
const DAEMONISE = 'pid=$1 log=$2; shift 2; setsid "$@" </dev/null >"$log" 2>&1 & echo $! >"$pid"; chmod 644 "$pid"';

/** A Docker engine that serves one data folder, for Linux machines where none runs. */
export class PrivateEngine {
  readonly host: string;
  private readonly data: string;
  private readonly log: string;
  private readonly pidFile: string;

  static async of(dataDir: string): Promise<PrivateEngine> {
    return new PrivateEngine(dataDir, await runtimeFolder(dataDir, "engine"));
  }

  private constructor(
    private readonly dataDir: string,
    private readonly runtime: string,
  ) {
    this.host = `unix://${runtime}/docker.sock`;
    this.data = join(dataDir, "engine");
    this.log = join(dataDir, "logs", "engine.log");
    this.pidFile = join(runtime, "engine.pid");
  }

  /** Connects if it is running, as it still is after Drydock was killed. */
  async find(): Promise<Connection | undefined> {
    if (!existsSync(this.runtime)) return undefined;
    await makePrivateFolder(this.runtime);
    return existsSync(this.data) && (await this.pid()) ? this.tryToConnect() : undefined;
  }

  async start(): Promise<Connection> {
    if (await this.pid()) await this.stop(); // A survivor that is halfway down, or has lost its data.
    await makePrivateFolder(this.runtime);
    await mkdir(join(this.dataDir, "logs"), { recursive: true, mode: 0o700 });
    await writeFile(this.log, "", { mode: 0o600 });
    // Settings of its own: those of the system's engine may clash with our flags.
    await writeFile(join(this.runtime, "daemon.json"), "{}");

    if (!isRoot) say("No Docker engine is running. Drydock starts one of its own with sudo.");
    await this.run("sh", "-c", DAEMONISE, "sh", this.pidFile, this.log, ...this.command());

    let connection: Connection | undefined;
    await waitUntil(async () => {
      connection = await this.tryToConnect();
      return connection !== undefined || !(await this.pid());
    }, START_TIMEOUT_MS);
    if (connection) return connection;

    await this.stop();
    throw new Failure(
      "engine_failed",
      `The Docker engine did not start. ${this.log} ends with:\n${lastLines((await readIfPresent(this.log)) ?? "", 4)}\n` +
        "Inside a container it needs --privileged. Or set DOCKER_HOST to an engine that runs elsewhere.",
    );
  }

  async stop(): Promise<void> {
    for (const signal of ["TERM", "KILL"]) {
      const pid = await this.pid();
      if (!pid) break;
      await this.run("sh", "-c", `kill -s ${signal} ${pid} || true`);
      await waitForExit(pid, STOP_TIMEOUT_MS);
    }
    // dockerd leaves the host's network namespace mounted, once a build has used it.
    await this.run("sh", "-c", 'umount "$1"/exec/netns/*; rm -rf --one-file-system "$1" || true', "sh", this.runtime);
  }

  /** While it starts, the socket is missing, then root's alone, and then silent. */
  private tryToConnect(): Promise<Connection | undefined> {
    return connect(this.host).catch(() => undefined);
  }

  private pid(): Promise<number | undefined> {
    return findProcess(this.pidFile, this.runtime);
  }

  private command(): Command {
    const name = basename(this.runtime);
    return [
      "dockerd",
      `--host=${this.host}`,
      `--group=${process.getgid?.()}`,
      `--config-file=${this.runtime}/daemon.json`,
      `--pidfile=${this.runtime}/dockerd.pid`,
      `--exec-root=${this.runtime}/exec`,
      `--data-root=${this.data}`,
      // It shares the system's containerd where one runs.
      `--containerd-namespace=${name}`,
      `--containerd-plugins-namespace=${name}-plugins`,
      "--log-level=warn",
      ...NO_NETWORK,
    ];
  }

  private async run(...command: Command): Promise<void> {
    const [program, ...args] = asRoot(...command);
    const { failed, stderr, shortMessage } = await execa(program, args, {
      cwd: "/",
      env: { PATH: SEARCH_PATH },
      stdin: "ignore",
      detached: isRoot, // Out of reach of a second Ctrl-C, unless sudo needs the terminal.
      reject: false,
    });
    if (!failed) return;
    throw new Failure(
      "engine_failed",
      `Drydock's own Docker engine needs root (${stderr || shortMessage?.split("\n").at(-1)}). ` +
        "Start Drydock in a terminal where sudo works, or start the system's engine: `sudo systemctl start docker`.",
    );
  }
}
