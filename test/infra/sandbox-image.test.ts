import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { expect, inject, onTestFinished, test, vi } from "vitest";
import { connect } from "../../infra/engine-client.ts";
import { ensureSandboxImage, findSandboxImage } from "../../infra/sandbox-image.ts";
import { CLOSED_ADDRESS } from "../support/loopback.ts";
import { privateFolder } from "./folder.ts";

const { docker } = await connect(inject("dockerHost"));

async function inImage(script: string, User = ""): Promise<string[]> {
  const output = new PassThrough();
  const options = { User, HostConfig: { NetworkMode: "none", AutoRemove: true } };
  const [printed] = await Promise.all([
    text(output),
    docker.run(inject("sandboxImage"), ["bash", "-ec", script], output, options),
  ]);
  return printed.trim().split("\r\n");
}

test("has the tools, and a home for the agent's user", async () => {
  const script = `PATH=$PATH:/opt/drydock/bin; for tool in git rg node npm python3 make g++ curl ps; do $tool --version >/dev/null; done
    test -s /etc/ssl/certs/ca-certificates.crt; touch ~/file; echo $(id) ~`;
  expect(await inImage(script, "agent")).toEqual(["uid=1000(agent) gid=1000(agent) groups=1000(agent) /home/agent"]);
});

test("starts as root, who alone can change the agent", async () => {
  const script =
    "id -u; ls -A /workspace; stat -c '%u %a %n' /workspace /var/lib/drydock /opt/drydock{,/agent.cjs}; find /opt/drydock ! -type l '(' ! -user 0 -o -perm /022 ')'";
  expect(await inImage(script)).toEqual([
    "0",
    "1000 755 /workspace",
    "1000 755 /var/lib/drydock",
    "0 755 /opt/drydock",
    "0 644 /opt/drydock/agent.cjs",
  ]);
});

test("costs one request once it exists", async () => {
  const requests = vi.spyOn(docker.modem, "dial");
  onTestFinished(() => requests.mockRestore());
  expect(await ensureSandboxImage(docker, { baseImage: inject("baseImage") })).toBe(inject("sandboxImage"));
  expect(requests).toHaveBeenCalledOnce();
});

test("does not pass for an image on another base", async () => {
  expect(await findSandboxImage(docker, { baseImage: `${CLOSED_ADDRESS}/another` })).toBeUndefined();
});

test("shows the build's last words when the base will not do", async () => {
  const container = await docker.createContainer({
    Image: inject("sandboxImage"),
    Cmd: ["rm", "/usr/bin/apt-get"],
    HostConfig: { NetworkMode: "none" },
  });
  await container.start();
  await container.wait();
  const { Id } = await container.commit().finally(() => container.remove());
  onTestFinished(async () => void (await docker.getImage(Id).remove()));

  // The build fails before it needs mise, which is a large download.
  const programs = privateFolder();
  writeFileSync(join(programs, "npm"), "#!/bin/sh\ntouch empty; echo empty", { mode: 0o755 });
  vi.stubEnv("PATH", `${programs}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());

  await expect(ensureSandboxImage(docker, { baseImage: Id })).rejects.toThrow(/apt-get: not found.*must be Debian/s);
});
