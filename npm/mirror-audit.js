#!/usr/bin/env node
// Runs the binary from the package that npm chose for this platform.
const { spawnSync } = require("node:child_process");
const { signals } = require("node:os").constants;

/** @param {string} message @returns {never} */
function fail(message) {
  console.error(`error: ${message}`);
  // An agent takes exit 2 from a hook for findings.
  process.exit(process.argv[2] === "hook" ? 1 : 2);
}

function isMusl() {
  if (process.platform !== "linux") return false;
  const { stdout, stderr } = spawnSync("ldd", ["--version"], { encoding: "utf8" });
  return `${stdout}${stderr}`.includes("musl");
}

function installed() {
  const name = `@mirror-audit/${process.platform}-${process.arch}${isMusl() ? "-musl" : ""}`;
  try {
    return require.resolve(`${name}/mirror-audit${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return fail(
      `${name} is not installed. Install mirror-audit again with its optional dependencies, ` +
        "or set MIRROR_AUDIT_BINARY to a binary that you built.",
    );
  }
}

const binary = process.env.MIRROR_AUDIT_BINARY || installed();
const { error, status, signal } = spawnSync(binary, process.argv.slice(2), { stdio: "inherit" });
if (error) fail(`cannot run ${binary}: ${error.message}`);
process.exitCode = signal ? 128 + signals[signal] : (status ?? 2);
