// Temporary projects, and the binary to run in them.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const binary = path.resolve(root, process.env.MIRROR_AUDIT ?? "target/debug/mirror-audit");

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "mirror-audit-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));
process.env.MIRROR_AUDIT_NO_CACHE = "1";

/** @param {string} name @param {Record<string, string>} files */
export function project(name, files) {
  const folder = path.join(scratch, name);
  for (const [file, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
    fs.writeFileSync(path.join(folder, file), text);
  }
  return folder;
}
