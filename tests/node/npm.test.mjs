import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { before, test } from "node:test";
import { project, root } from "./project.mjs";

// The real binary would take seconds to compress, and cannot say how it was called.
const user = project("user", {
  "package.json": "{}",
  "stand-in": '#!/bin/sh\n[ "$1" = die ] && kill -TERM $$\nprintf "%s|" "$@"\ncat\nexit 1\n',
});
const launcher = path.join(root, "npm/mirror-audit.js");

/** @param {string[]} args */
const pack = (...args) =>
  spawnSync("node", [path.join(root, "npm/pack.mjs"), ...args], { cwd: user, encoding: "utf8" });
/** @param {string[]} args */
const installed = (...args) =>
  spawnSync("node_modules/.bin/mirror-audit", args, { cwd: user, encoding: "utf8", input: "in" });

before(() => {
  const processor = process.arch === "x64" ? "x86_64" : "aarch64";
  const system = process.platform === "darwin" ? "apple-darwin" : "unknown-linux-gnu";
  pack("dist", `${processor}-${system}=stand-in`);
  const tarballs = fs.readdirSync(path.join(user, "dist")).map((name) => `./dist/${name}`);
  execFileSync("npm", ["install", "--offline", "--no-audit", ...tarballs], { cwd: user });
});

test("the installed command passes on arguments, input and the exit status", () => {
  const { status, stdout } = installed("a b", "$HOME");
  assert.deepEqual({ status, stdout }, { status: 1, stdout: "a b|$HOME|in" });
});

test("a binary that is killed is no pass", () => {
  assert.equal(installed("die").status, 143);
});

test("a missing platform package is bad input, but does not block an agent", () => {
  const { status, stderr } = spawnSync("node", [launcher], { encoding: "utf8" });
  assert.equal(status, 2);
  assert.match(stderr, /@mirror-audit\/.* is not installed/);
  assert.equal(spawnSync("node", [launcher, "hook"]).status, 1);
});

test("MIRROR_AUDIT_BINARY names another binary", () => {
  const env = { ...process.env, MIRROR_AUDIT_BINARY: "echo" };
  assert.equal(execFileSync("node", [launcher, "hi"], { env, encoding: "utf8" }), "hi\n");
});

test("packing refuses an unknown target before it writes anything", () => {
  assert.match(pack("none", "amiga=stand-in").stderr, /amiga is no target/);
  assert.equal(fs.existsSync(path.join(user, "none")), false);
});
