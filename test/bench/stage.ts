import type Docker from "dockerode";
import type { TestProject } from "vitest/node";
import { ensureBaseImage } from "../../infra/base-image.ts";
import { connectToNamed } from "../../infra/engine-client.ts";
import { step } from "../../infra/progress.ts";
import setUpServices from "../global-setup.ts";
import { createRepo, type Repo } from "../support/git.ts";
import type { Drydock } from "../support/launch.ts";
import type { Services } from "../support/services.ts";
import { repositoryFiles } from "./downloads.ts";
import { drydockSide, startDrydock } from "./drydock.ts";
import { type Model, startModel } from "./model.ts";
import type { Options, SideName } from "./options.ts";
import { commonImage } from "./peer-images.ts";
import { dockerRunSide, sandcastleSide } from "./peers.ts";
import { relayInContainer, relayOnHost } from "./relay.ts";
import { Results } from "./results.ts";
import { runTask, type Side } from "./side.ts";

/** All that a measure needs. */
export interface Stage {
  options: Options;
  results: Results;
  services: Services;
  docker: Docker;
  model: Model;
  repo: Repo;
  /** Those that were chosen and could do a first task. */
  sides: Map<SideName, Side>;
  /** The one with default settings. */
  drydock?: Drydock;
  /** The image under the peers' images. */
  common(): Promise<string>;
}

export type Defer = (cleanup: () => unknown) => void;

export async function setStage(options: Options, defer: Defer): Promise<Stage> {
  const services = {} as Services;
  const provide = (key: string, value: unknown) => void Object.assign(services, { [key]: value });
  defer(await setUpServices({ provide } as TestProject));
  process.env.DOCKER_HOST = services.dockerHost;
  const { docker } = await connectToNamed(services.dockerHost);

  const closing = <Resource extends { close?(): unknown }>(resource: Resource): Resource => {
    defer(() => resource.close?.());
    return resource;
  };
  const model = closing(await startModel());
  const files = await repositoryFiles();
  const repo = createRepo(files);
  const common = lazy(async () => commonImage(await ensureBaseImage(docker, services.baseImage), repo));
  const hostRelay = closing(await relayOnHost(model.socket));
  const peerStage = lazy(async () => {
    const { network } = closing(await relayInContainer(model.socket, await common()));
    return { docker, common: await common(), network, files };
  });
  const stage: Stage = { options, results: new Results(), services, docker, model, repo, sides: new Map(), common };

  async function open(name: SideName): Promise<Side> {
    switch (name) {
      case "drydock":
        stage.drydock = closing(await startDrydock(services, hostRelay.url));
        return drydockSide(stage.drydock, repo);
      case "no-pool": {
        const drydock = closing(await startDrydock(services, hostRelay.url, { DRYDOCK_POOL_SIZE: "0" }));
        return drydockSide(drydock, createRepo(files));
      }
      case "sandcastle":
        return closing(await sandcastleSide(await peerStage()));
      default:
        return dockerRunSide(name, await peerStage());
    }
  }

  for (const name of options.sides) {
    await stage.results.attempt(`${name} could not be set up`, async () => {
      const side = await open(name);
      defer(() => side.tidy?.());
      // It builds Drydock's snapshot, and brings every side's programs into the page cache.
      await step(`A first task, untimed: ${name}`, () => runTask(model, side));
      stage.sides.set(name, side);
    });
  }
  return stage;
}

function lazy<Value>(make: () => Promise<Value>): () => Promise<Value> {
  let made: Promise<Value> | undefined;
  return () => {
    made ??= make();
    return made;
  };
}
