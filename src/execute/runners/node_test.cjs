// For node:test: a reporter that writes the journal, and, when it is preloaded, a hook that tells the
// switch which test is running.
const { appendFileSync } = require("node:fs");
const { MIRROR_AUDIT_JOURNAL: journal, MIRROR_AUDIT_TEST: file } = process.env;

if (process.argv[1] === file && require("node:worker_threads").isMainThread) {
  process.execArgv = process.execArgv.filter((it) => !it.includes(__filename));
  require("node:test").beforeEach((test) => {
    globalThis[Symbol.for("mirror-audit.test")] = (test.fullName ?? test.name).replaceAll(
      " > ",
      " ",
    );
  });
}

module.exports = async function* report(events) {
  const names = [];
  for await (const { type, data } of events) {
    if (type === "test:start") names.splice(data.nesting, Infinity, data.name);
    if (type !== "test:pass" && type !== "test:fail") continue;
    if (data.details.error?.failureType === "subtestsFailed") continue;
    if (data.details.type === "suite" && type === "test:pass") continue;
    const outcome = data.skip || data.todo ? "skip" : type.slice("test:".length);
    const name = [...names.slice(0, data.nesting), data.name].join(" ").replace(/\s/g, " ");
    appendFileSync(journal, `${outcome}\t${data.details.duration_ms / 1000}\t${file}\t${name}\n`);
  }
  appendFileSync(journal, "done\n");
  yield "";
};
