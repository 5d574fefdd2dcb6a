// Reports of small projects, and a browser to read them in.
import { execFileSync, spawnSync } from "node:child_process";
import { after, before } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { binary, project } from "./project.mjs";

/** @typedef {import("playwright-core").Page} Page */

export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 375, height: 667 };
export const IMPORT = "from price import discount, net\n";
export const HONEST = `${IMPORT}def test_half():\n    assert discount(80, 50) == 40\n`;
export const CODE = {
  "pyproject.toml": "[project]\nname = 'shop'\n",
  "src/price.py":
    "def discount(price, percent):\n    return price - price * percent / 100\n\n" +
    "def net(price):\n    return price * 0.9\n\ndef forgotten(price):\n    return price + 7\n",
};

/** @param {number} count @param {(at: number) => string} body */
export const tests = (count, body) =>
  Array.from({ length: count }, (_, at) => `def test_${at}():\n    ${body(at + 2)}\n`).join("");

let reports = 0;

/** @param {string} folder @param {string[]} args */
export function report(folder, ...args) {
  const file = `${folder}-${++reports}.html`;
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  spawnSync(binary, args.toSpliced(end, 0, "--report", `html=${file}`), { cwd: folder });
  return pathToFileURL(file).href;
}

/** @param {string} folder */
export function commit(folder) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  /** @param {string[]} args */
  const git = (...args) => execFileSync("git", [...identity, ...args], { cwd: folder }).toString();
  git("init", "--quiet");
  git("add", ".");
  git("commit", "--quiet", "--no-gpg-sign", "--message", "start");
  return git("rev-parse", "--short=10", "HEAD").trim();
}

/** @type {import("playwright-core").Browser} */
export let browser;
before(async () => {
  const found = () => execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? found() });
});
after(() => browser.close());

/** @param {string} url */
export async function open(url, viewport = DESKTOP) {
  const page = await browser.newPage({ viewport });
  await page.goto(url);
  return page;
}

/** @param {Page} page @param {string} selector */
export const text = (page, selector) => page.locator(selector).first().innerText();
/** @param {Page} page */
export const matches = (page) => page.locator(".view:not([hidden]) .finding:not([hidden])");

/** Whether a user sees it: on the screen, with nothing over it. @param {import("playwright-core").Locator} row */
export const isSeen = (row) =>
  row.evaluate((element) => {
    const { x, y } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + 20, y + 10));
  });

/**
 * The report on a change from one set of files to another.
 * @param {string} name @param {Record<string, string>} earlier @param {Record<string, string>} later @param {string[]} args
 */
export function changeReport(name, earlier, later, ...args) {
  commit(project(name, earlier));
  return report(project(name, later), "--since", "HEAD", ...args);
}

/** Opens the first finding that holds these words. @param {Page} page @param {string} words */
export async function expand(page, words) {
  const card = matches(page).filter({ hasText: words }).first();
  await card.locator(".badge").click();
  return card;
}
