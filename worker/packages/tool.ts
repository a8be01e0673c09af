import picomatch from "picomatch";
import { Wait } from "../../core/failure.ts";
import { namesIn } from "../../core/tasks/remarks.ts";
import { PackageRequest } from "../../protocol/packages.ts";
import type { Remarks } from "../../protocol/remarks.ts";
import type { Environment } from "../prepare/environment.ts";
import type { Prepared } from "../prepare/prepare.ts";
import type { Conversation } from "../run/conversation.ts";
import { defineTool, refusal, type WorkerTool } from "../run/tool.ts";
import { installableProjects, planInstallation } from "./installers.ts";

const NAME = "request_packages";
/** Each adds a layer to the task's snapshot, and may need no person's approval. */
const MAX_REQUESTS = 8;

export function packageTools({ job, environment: { detected } }: Prepared): WorkerTool[] {
  const projects = installableProjects(detected);
  if (!projects.length) return [];
  const description = `Asks for packages from the registry, for: ${projects.join(", ")}. It is the only way to add one. Your work pauses, and goes on once they are approved and installed.`;
  const accept = (request: PackageRequest): string => {
    if (job.run.task.installs >= MAX_REQUESTS) throw refusal("This task can ask for no more packages.");
    const plan = planInstallation(request, detected);
    if (typeof plan === "string") throw refusal(plan);
    return "Noted.";
  };
  const wait = (request: PackageRequest): Wait =>
    new Wait("packages", `The agent asks to install ${namesIn([request])}: ${request.reason}`);
  return [defineTool(NAME, description, PackageRequest, accept, wait)];
}

/** The requests that an attempt has made, and whether the repository's settings approve all of them. */
export function packagesAskedFor(
  conversation: Conversation,
  { detected, approvedPackages }: Environment,
): Remarks["packages"] {
  const requests = conversation.accepted(NAME, PackageRequest);
  if (!requests.length) return undefined;
  const isApproved = picomatch(approvedPackages, { bash: true, nocase: true });
  const plans = requests.map((request) => planInstallation(request, detected));
  return {
    requests,
    preapproved: plans.every((plan) => typeof plan !== "string" && plan.names.every((name) => isApproved(name))),
  };
}
