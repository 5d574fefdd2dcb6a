// Keeps Vitest or Jest running, so that a bug costs neither its start nor the transforming of the
// project. Each line of input asks for some files to be run; the results go to that run's journal.
import { appendFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const [framework, ...options] = process.argv.splice(2);
const require = createRequire(join(process.cwd(), "_"));
process.env.NODE_ENV ??= "test";

async function startVitest() {
  Object.assign(process.env, { TEST: "true", VITEST: "true" });
  const manifest = require.resolve("vitest/package.json");
  const { createVitest, parseCLI } = await import(pathToFileURL(join(manifest, "../dist/node.js")));
  const typed = options.length > 0 ? parseCLI(["vitest", ...options]).options : {};
  const own = { run: true, watch: false, bail: 0, reporters: [{}], coverage: { enabled: false } };
  const vitest = await createVitest("test", { ...typed, ...own });
  return async ({ files, environment, workers }, note) => {
    for (const { config } of [vitest, ...vitest.projects]) {
      config.env = { ...config.env, ...environment };
      if (workers === 1) Object.assign(config, { maxWorkers: 1, minWorkers: 1 });
    }
    vitest.state.filesMap.clear();
    await vitest.start(files);
    const visit = (task, file, names) => {
      const { state, duration, errors } = task.result ?? {};
      for (const error of errors ?? []) console.error(error.message);
      if (!task.tasks) return note(state, duration, file, names);
      for (const inner of task.tasks) visit(inner, file, [...names, inner.name]);
      if (errors?.length > 0) note("fail", 0, file, []);
    };
    for (const file of vitest.state.getFiles()) visit(file, file.filepath, []);
    // An error that nothing caught belongs to no test.
    const ignoresThem = vitest.config.dangerouslyIgnoreUnhandledErrors;
    for (const error of ignoresThem ? [] : vitest.state.getUnhandledErrors()) {
      note("fail", 0, error.VITEST_TEST_PATH ?? "", []);
    }
  };
}

async function startJest() {
  const { runCLI } = require("jest");
  const { buildArgv } = createRequire(require.resolve("jest"))("jest-cli");
  const typed = options.length > 0 ? await buildArgv(options) : {};
  const own = {
    ci: true,
    bail: 0,
    coverage: false,
    watchman: false,
    silent: true,
    reporters: ["summary"],
  };
  return async ({ files, isExact, workers, cache }, note) => {
    const chosen = {
      _: files,
      runTestsByPath: isExact,
      cacheDirectory: cache,
      maxWorkers: workers,
    };
    const { results } = await runCLI({ ...typed, ...own, ...chosen, runInBand: workers === 1 }, [
      process.cwd(),
    ]);
    for (const {
      testFilePath,
      testResults,
      testExecError,
      failureMessage,
    } of results.testResults) {
      if (failureMessage) console.error(failureMessage);
      if (testExecError) note("fail", 0, testFilePath, []);
      for (const { status, duration, ancestorTitles, title } of testResults) {
        note(status.replace(/ed$/, ""), duration, testFilePath, [...ancestorTitles, title]);
      }
    }
  };
}

const run = await (framework === "Vitest" ? startVitest() : startJest());
const held = () =>
  process.getActiveResourcesInfo().filter((it) => /TCP|UDP|Timeout/.test(it)).length;
for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  const journal = request.environment.MIRROR_AUDIT_JOURNAL;
  const note = (state, milliseconds, file, names) => {
    const name = names.join(" ").replace(/\s/g, " ");
    appendFileSync(journal, `${state}\t${(milliseconds ?? 0) / 1000}\t${file}\t${name}\n`);
  };
  const before = held();
  Object.assign(process.env, request.environment);
  await run(request, note);
  // Jest runs tests in this process, and a port or timer that they leave would trouble the next run.
  appendFileSync(journal, framework === "Jest" && held() > before ? "spent\ndone\n" : "done\n");
}
