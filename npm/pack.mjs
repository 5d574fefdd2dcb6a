// Packs one tarball for each binary, and the main package that chooses among them.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

/** @type {Record<string, {os: string, cpu: string, libc?: string}>} */
const TARGETS = {
  "x86_64-unknown-linux-gnu": { os: "linux", cpu: "x64", libc: "glibc" },
  "aarch64-unknown-linux-gnu": { os: "linux", cpu: "arm64", libc: "glibc" },
  "x86_64-unknown-linux-musl": { os: "linux", cpu: "x64", libc: "musl" },
  "aarch64-unknown-linux-musl": { os: "linux", cpu: "arm64", libc: "musl" },
  "x86_64-apple-darwin": { os: "darwin", cpu: "x64" },
  "aarch64-apple-darwin": { os: "darwin", cpu: "arm64" },
  "x86_64-pc-windows-msvc": { os: "win32", cpu: "x64" },
};
const root = fileURLToPath(new URL("..", import.meta.url));
const manifest = fs.readFileSync(path.join(root, "Cargo.toml"), "utf8");

/** @param {string} key */
const cargo = (key) => manifest.match(new RegExp(`^${key} = "(.*)"`, "m"))?.[1];

/** @param {string} message @returns {never} */
function refuse(message) {
  console.error(`error: ${message}\nusage: node npm/pack.mjs FOLDER TARGET=BINARY...`);
  process.exit(2);
}

/**
 * @param {string} out
 * @param {object} fields of package.json
 * @param {string} program the program's name in the package
 * @param {string} source the file that it is copied from
 */
function pack(out, fields, program, source) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "mirror-audit-"));
  const shared = {
    version: cargo("version"),
    description: cargo("description"),
    license: cargo("license"),
    // npm checks this against the workflow that publishes.
    repository: process.env.GITHUB_REPOSITORY && `github:${process.env.GITHUB_REPOSITORY}`,
  };
  try {
    const text = JSON.stringify({ ...fields, ...shared }, null, 2);
    fs.writeFileSync(path.join(folder, "package.json"), `${text}\n`);
    for (const name of ["LICENSE", "README.md"]) {
      fs.copyFileSync(path.join(root, name), path.join(folder, name));
    }
    fs.copyFileSync(source, path.join(folder, program));
    fs.chmodSync(path.join(folder, program), 0o755);
    execFileSync("npm", ["pack", "--loglevel=warn", "--pack-destination", out], {
      cwd: folder,
      stdio: "inherit",
    });
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

const [folder, ...pairs] = process.argv.slice(2);
if (pairs.length === 0) refuse("name a folder and at least one binary");
const binaries = pairs.map((pair) => {
  const [target, ...rest] = pair.split("=");
  const file = rest.join("=");
  if (!Object.hasOwn(TARGETS, target)) {
    refuse(`${target} is no target; choose from ${Object.keys(TARGETS).join(", ")}`);
  }
  if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) refuse(`"${file}" is no file`);
  return { file, ...TARGETS[target] };
});
const out = path.resolve(folder);
fs.mkdirSync(out, { recursive: true });

/** @type {Record<string, string | undefined>} */
const optionalDependencies = {};
for (const { file, os, cpu, libc } of binaries) {
  const name = `@mirror-audit/${os}-${cpu}${libc === "musl" ? "-musl" : ""}`;
  const fields = { name, os: [os], cpu: [cpu], libc: libc && [libc], preferUnplugged: true };
  pack(out, fields, os === "win32" ? "mirror-audit.exe" : "mirror-audit", file);
  optionalDependencies[name] = cargo("version");
}
const bin = { "mirror-audit": "mirror-audit.js" };
const fields = { name: "mirror-audit", bin, engines: { node: ">=18" }, optionalDependencies };
pack(out, fields, "mirror-audit.js", path.join(root, "npm/mirror-audit.js"));
