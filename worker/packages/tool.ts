import picomatch from "picomatch";
import type { Message } from "../../core/models/reply.ts";
import { PackageRequest } from "../../protocol/packages.ts";
import type { Remarks } from "../../protocol/remarks.ts";
import type { Environment } from "../prepare/environment.ts";
import type { Prepared } from "../prepare/prepare.ts";
import { acceptedCalls, defineTool, type WorkerTool } from "../run/worker-tools.ts";
import { installableProjects, planInstallation } from "./installers.ts";

const NAME = "request_packages";
/** Each adds a layer to the task's snapshot, and may need no person's approval. */
const MAX_REQUESTS = 8;

export function packageTools({ job, environment: { detected } }: Prepared): WorkerTool[] {
  const projects = installableProjects(detected);
  if (!projects.length) return [];
  const description = `Asks for packages from the registry, for: ${projects.join(", ")}. It is the only way to add one. Your work pauses, and goes on once they are approved and installed.`;
  const tool = defineTool(NAME, description, PackageRequest, (request) => {
    if (job.run.task.installs >= MAX_REQUESTS) return "This task can ask for no more packages.";
    const plan = planInstallation(request, detected);
    return typeof plan === "string" ? plan : undefined;
  });
  return [{ ...tool, pauses: true }];
}

/** The requests among a run's messages, and whether the repository's settings approve all of them. */
export function packagesAskedFor(
  messages: Message[],
  tools: WorkerTool[],
  { detected, approvedPackages }: Environment,
): Remarks["packages"] {
  const requests = acceptedCalls(messages, tools, NAME, PackageRequest);
  if (!requests.length) return undefined;
  const isApproved = picomatch(approvedPackages, { bash: true, nocase: true });
  const plans = requests.map((request) => planInstallation(request, detected));
  return {
    requests,
    preapproved: plans.every((plan) => typeof plan !== "string" && plan.names.every((name) => isApproved(name))),
  };
}
