// The commands that talk to a running Drydock. Each loads its code only when it is called.
import { type Command, InvalidArgumentError } from "commander";
import type { Action } from "./act.ts";
import { EXIT_HELP } from "./exit-codes.ts";
import { exitWithReader } from "./output.ts";

const ACTIONS: Record<Action, string> = {
  approve: "agree to the plan, permission or packages that a task is waiting for",
  publish: "push a result that is waiting for review, and open its pull request",
  cancel: "stop a task, and keep its work so far",
  retry: "run a task's latest request again",
};
const ID = ["<id>", "a task's id, or just its start"] as const;
const HOLD = ["--hold", "publish nothing until `drydock publish`"] as const;
const ATTEMPT = ["--attempt <number>", "this attempt's result, and not the chosen one", wholeNumber] as const;

export function addClientCommands(program: Command): void {
  const command = (name: string, description: string, ...examples: string[]): Command =>
    program
      .command(name)
      .description(description)
      .option("--json", "print JSON")
      .hook("preAction", exitWithReader)
      .addHelpText("after", ["\nExamples:", ...examples].join("\n  "));

  program.commandsGroup("Tasks:");
  const run = command(
    "run",
    "start a task; in a clone, on its repository and branch",
    'drydock run "Make the retry delay configurable"',
    "drydock run --wait --attempts 3 --file task.md",
    'npm test 2>&1 | drydock run "Mend this failure:" --file -',
    'drydock run --repo acme/shop --mode ask "Where are refunds rounded?"',
  );
  waits(takesMessage(run))
    .option("-R, --repo <repository>", "owner/name, a git URL or a path; repeat it for a task in each", collect)
    .option("-b, --base <ref>", "the branch, tag or commit to start from")
    .option("-n, --attempts <number>", "agents that try side by side; the best is published", wholeNumber)
    .option("-m, --model <provider/model>", "repeat it to give each attempt its own", collect)
    .option("--agent <name>", "drydock, codex, claude-code or opencode")
    .option("--priority <priority>", "low, normal or high")
    .option(...HOLD)
    .option("--max-cost <dollars>", "the budget of each attempt", dollars)
    .option("--key <text>", "runs with the same key make one task")
    .action(async (words, options) => (await import("./run.ts")).run(words, options));

  command("ls", "list tasks, newest first", "drydock ls --status waiting,failed", "drydock ls --repo acme/shop refund")
    .alias("list")
    .argument("[words...]", "words to search for")
    .option("-s, --status <statuses>", "only these, with commas between them")
    .option("-R, --repo <repository>", "only this repository's")
    .option("--mine", "only those that you submitted")
    .option("--archived", "the archived ones")
    .option("-n, --limit <number>", "how many", wholeNumber, 20)
    .action(async (words, options) => (await import("./ls.ts")).ls(words, options));

  command(
    "show",
    "show a task, with its result and proof",
    "drydock show 3fa8",
    "drydock show 3fa8 --json | jq .result",
  )
    .argument(...ID)
    .action(async (id, options) => (await import("./show.ts")).show(id, options));

  command("logs", "print a task's transcript", "drydock logs -f 3fa8", "drydock logs 3fa8 --full | less")
    .argument(...ID)
    .option("-f, --follow", "go on until the task ends or needs you")
    .option("--full", "all that each tool was given and answered")
    .addHelpText("after", EXIT_HELP)
    .action(async (id, options) => (await import("./logs.ts")).logs(id, options));

  command("wait", "wait until a task ends or needs you", "drydock wait 3fa8 && drydock apply 3fa8")
    .argument(...ID)
    .addHelpText("after", EXIT_HELP)
    .action(async (id, options) => (await import("./wait.ts")).wait(id, options));

  const say = command("say", "steer a task, answer it, or follow it up", 'drydock say 3fa8 "Add a test for it" --wait');
  waits(takesMessage(say.argument(...ID))).action(async (id, words, options) =>
    (await import("./run.ts")).say(id, words, options),
  );

  for (const [action, description] of Object.entries(ACTIONS)) {
    waits(command(action, description, `drydock ${action} 3fa8 --wait`))
      .argument(...ID)
      .action(async (id, options) => (await import("./act.ts")).act(action as Action, id, options));
  }

  program.commandsGroup("Results:");
  command("diff", "print a result as a patch", "drydock diff 3fa8", "drydock diff 3fa8 > change.patch")
    .argument(...ID)
    .option(...ATTEMPT)
    .action(async (id, options) => (await import("./diff.ts")).diff(id, options));

  command("apply", "stage a result's changes in this clone, never over your own", "drydock apply 3fa8")
    .argument(...ID)
    .option(...ATTEMPT)
    .action(async (id, options) => (await import("./apply.ts")).apply(id, options));

  command("checkout", "switch this clone to a branch with a result, pushed or not", "drydock checkout 3fa8 -b try-it")
    .argument(...ID)
    .option(...ATTEMPT)
    .option("-b, --branch <name>", "the local branch's name")
    .action(async (id, options) => (await import("./checkout.ts")).checkout(id, options));

  command("export", "print a task's recording, for `replay`", "drydock export 3fa8 -o recording.json")
    .argument(...ID)
    .option(...ATTEMPT)
    .option("-o, --output <file>", "write it to a new file")
    .action(async (id, options) => (await import("./recording.ts")).exportTask(id, options));

  waits(command("replay", "run a recorded task again, with no model", "drydock replay recording.json --hold --wait"))
    .argument("<file>", "what `export` wrote; the worker must see it under the same path")
    .option("-R, --repo <repository>", "another repository than the recorded one")
    .option(...HOLD)
    .action(async (file, options) => (await import("./recording.ts")).replay(file, options));

  program.commandsGroup("Connecting:");
  command("login", "save the address and token of a Drydock elsewhere", "drydock login https://drydock.example.com")
    .argument("[url]", "its address; the token is asked for, or read from stdin")
    .action(async (url, options) => (await import("./login.ts")).login(url, options));

  command("logout", "forget them", "drydock logout").action(async (options) =>
    (await import("./login.ts")).logout(options),
  );
}

function takesMessage(command: Command): Command {
  return command
    .argument("[prompt...]", "what to do; without it, stdin is read")
    .option("-f, --file <path>", "add this file's text to the prompt; - is stdin")
    .option("-i, --image <path>", "attach an image; can be repeated", collect)
    .option("--mode <mode>", "code, ask (change nothing) or plan (wait for approval first)");
}

function waits(command: Command): Command {
  return command.option("-w, --wait", "show progress until the task ends or needs you").addHelpText("after", EXIT_HELP);
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function wholeNumber(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Expected a whole number, from 1 up.");
}

function dollars(text: string): number {
  const amount = Number(/^\$?(\d*\.?\d+)$/.exec(text)?.[1]);
  if (amount > 0) return amount;
  throw new InvalidArgumentError("Expected an amount in US dollars, such as 2.50.");
}
