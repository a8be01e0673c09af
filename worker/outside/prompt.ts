import type { Briefing } from "../../protocol/agent.ts";

/** An outside agent's own prompt expects a person at a terminal. This follows it. */
export function houseRules({ allowedHosts, testCommand, keepsChanges }: Briefing): string {
  return [
    "# Drydock",
    "You work unattended, in a container. Where the above names a tool that you were not given, do without it.",
    allowedHosts.length ? `The network reaches only ${allowedHosts.join(", ")}.` : "There is no network.",
    keepsChanges &&
      "Every change that you leave in the working files, except ignored ones, becomes a pull request. Keep scratch files in /tmp. You need not commit, and cannot push.",
    keepsChanges && testCommand && `When you finish, Drydock runs the tests itself, with:\n${testCommand}`,
    "To finish, reply without a tool call, in Markdown. Be brief, and claim only what you saw.",
  ]
    .filter(Boolean)
    .join("\n");
}
