import type Docker from "dockerode";
import { MINUTE_MS, withDeadline } from "../../core/deadline.ts";
import { findImage, pull } from "../../core/environments/images.ts";
import { Failure, messageOf } from "../../core/failure.ts";
import { INSTALL_LABEL } from "../sandbox/containers.ts";
import type { ScriptOptions } from "../sandbox/scripts.ts";

/** The id of the image that a repository names, pulled if the engine lacks it. */
export async function repositoryImage(docker: Docker, name: string, options: ScriptOptions): Promise<string> {
  const { minutes, signal, onOutput } = options;
  const refuse = (problem: string): Failure =>
    new Failure("image_failed", `The image ${name} ${problem}. Set or mend image in .drydock.yml, then retry.`);

  if (!(await findImage(docker, name))) {
    onOutput(`Pulling ${name}\n`);
    const tooSlow = (): Error => new Error(`it took longer than ${minutes} minutes`);
    await withDeadline(signal, minutes * MINUTE_MS, tooSlow, (limit) => pull(docker, name, () => {}, limit)).catch(
      (cause: unknown) => Promise.reject(refuse(`could not be pulled (${messageOf(cause).trim()})`)),
    );
  }
  const { Id, Config } = await docker.getImage(name).inspect();
  if (Config?.Labels?.[INSTALL_LABEL]) throw refuse("is a snapshot, which holds a repository of its own");
  return Id;
}
