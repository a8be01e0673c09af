import { readEvents } from "./node.ts";
import type { Runner } from "./runner.ts";

/** Mocha takes one reporter only, so the hook listens to the runner beside whichever that is. */
const nodeHook = String.raw`
const [folder] = /^.*\/mocha(?=\/(bin\/_?mocha(\.js)?|lib\/cli\/cli\.c?js)$)/.exec(script) || [];
if (folder) {
  const loaded = require(folder);
  const { prototype } = loaded.default || loaded;
  const { run } = prototype;
  prototype.run = function (...args) {
    prototype.run = run;
    const report = fs.openSync(claim("mocha"), "a");
    const { writeSync } = fs;
    const write = (value) => writeSync(report, JSON.stringify(value) + "\n");
    const record = (outcome) => (test, error) => write({
      outcome: test.type === "hook" ? "fault" : outcome,
      file: test.file || (test.parent && test.parent.file) || undefined,
      titles: test.titlePath ? test.titlePath() : [test.fullTitle()],
      message: error && String(error.message),
    });
    write({ outcome: "began" });
    this.options.bail = false;
    const unbail = (suite) => [suite.bail(false), suite.suites.forEach(unbail)];
    unbail(this.suite);
    return run.apply(this, args)
      .on("pass", record("passed"))
      .on("fail", record("failed"))
      .on("pending", record("skipped"))
      .prependListener("end", () => write({ outcome: "ended" }));
  };
}`;

export const mocha: Runner = { format: "mocha", read: readEvents, nodeHook };
