import { shorten } from "../../../core/text.ts";
import type { RepoRules } from "../../../protocol/repo-settings.ts";
import { type Call, pathsOf } from "../../../protocol/tool-calls.ts";
import { NeedsPermission } from "../tool.ts";
import { commandsIn, matchesCommand } from "./commands.ts";
import { pathJudge } from "./paths.ts";

const MAX_QUOTED_LENGTH = 4000;
const MAX_GUIDANCE_LENGTH = 400;
const ELSEWISE = "Do the job another way, or finish and say what is needed.";

type Identified = Call & { id: string };

export interface Standing {
  /** The call that a person has just allowed. */
  permitted: string | undefined;
  /** Whether anyone can be asked. If not, what needs asking is refused. */
  canAsk: boolean;
}

/** A repository's rules, applied to tool calls. Paths are judged again on the result, since commands write too. */
export class Rules {
  private readonly judgePath: ReturnType<typeof pathJudge>;

  constructor(
    private readonly lists: RepoRules,
    private readonly standing: Standing,
  ) {
    this.judgePath = pathJudge(lists.paths);
  }

  get guidance(): string | undefined {
    const { deny } = this.lists.paths;
    return deny.length
      ? `Changes to these paths are dropped: ${shorten(deny.join(" "), MAX_GUIDANCE_LENGTH)}`
      : undefined;
  }

  allows(call: Identified): boolean {
    return !this.denialOf(call) && !this.needsAsking(call);
  }

  /** What to tell the model in place of running the call. Throws if a person has to decide. */
  refusalOf(call: Identified): string | undefined {
    const denial = this.denialOf(call);
    if (denial || !this.needsAsking(call)) return denial;
    if (!this.standing.canAsk) return `That command needs a person's permission, and none can be asked. ${ELSEWISE}`;
    const command = commandOf(call);
    if (command.length > MAX_QUOTED_LENGTH)
      return "That command needs a person's permission, and is too long to show them. Send that part alone.";
    throw new NeedsPermission(call.id, `The agent asks to run:\n${command}`);
  }

  private denialOf(call: Call): string | undefined {
    const { deny } = this.lists.commands;
    const spellings = deny.length ? commandsIn(commandOf(call)).flat() : [];
    const rule = deny.find((pattern) => spellings.some((command) => matchesCommand(pattern, command)));
    if (rule) return `The repository's rules forbid "${rule}", so nothing was run. ${ELSEWISE}`;
    if (!this.lists.paths.deny.length) return undefined;
    const denied = pathsOf(call).find(({ path, writes }) => writes && this.judgePath(path) === "deny");
    return denied && `The repository's rules forbid changes to ${denied.path}. ${ELSEWISE}`;
  }

  private needsAsking(call: Identified): boolean {
    const { ask, allow } = this.lists.commands;
    if (!ask.length || call.id === this.standing.permitted) return false;
    const isIn = (patterns: string[], command = ""): boolean => patterns.some((one) => matchesCommand(one, command));
    return commandsIn(commandOf(call)).some(
      (spellings) => spellings.some((command) => isIn(ask, command)) && !isIn(allow, spellings[0]),
    );
  }
}

function commandOf({ input }: Call): string {
  const { command } = Object(input) as { command?: unknown };
  return typeof command === "string" ? command : "";
}
