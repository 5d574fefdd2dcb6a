import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { binary, project } from "./project.mjs";

/** @typedef {import("playwright-core").Page} Page */

const DESKTOP = { width: 1280, height: 800 };
const PHONE = { width: 375, height: 667 };
const HOSTILE = "</script><img src=x onerror=alert(1)>&amp;'`#=%";
const IMPORT = "from price import discount, net\n";
const HONEST = `${IMPORT}def test_half():\n    assert discount(80, 50) == 40\n`;
const ADVISED = `${HONEST}    discount(10, 50) == 5\n`;
const CODE = {
  "pyproject.toml": "[project]\nname = 'shop'\n",
  "src/price.py":
    "def discount(price, percent):\n    return price - price * percent / 100\n\n" +
    "def net(price):\n    return price * 0.9\n\ndef forgotten(price):\n    return price + 7\n",
};

/** @param {number} count @param {(at: number) => string} body */
const tests = (count, body) =>
  Array.from({ length: count }, (_, at) => `def test_${at}():\n    ${body(at + 2)}\n`).join("");

/** @param {string} folder @param {string[]} args */
function report(folder, ...args) {
  spawnSync(binary, ["--report", "html=report.html", ...args], { cwd: folder });
  return pathToFileURL(path.join(folder, "report.html")).href;
}

/** @param {string} folder */
function commit(folder) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  /** @param {string[]} args */
  const git = (...args) => execFileSync("git", [...identity, ...args], { cwd: folder }).toString();
  git("init", "--quiet");
  git("add", ".");
  git("commit", "--quiet", "--no-gpg-sign", "--message", "start");
  return git("rev-parse", "--short=10", "HEAD").trim();
}

const shop = project("shop", {
  ...CODE,
  "tests/smoke/test_runs.py": IMPORT + tests(60, (n) => `discount(${n}, 5)  # does not raise`),
  "tests/smoke/test_advised.py": ADVISED,
  "tests/copy/test_copy.py": `def twice(n):\n    return n * 2\n${tests(3, (n) => `assert twice(${n}) == ${n * 2}`)}`,
  "tests/net/test_net.py": `${IMPORT}def test_net():\n    price = 8\n    assert net(price) == (\n        price * 0.9\n    )\n`,
});
const head = commit(shop);
const SHOP = report(shop);

/** @type {import("playwright-core").Browser} */
let browser;
before(async () => {
  const found = () => execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? found() });
});
after(() => browser.close());

/** @param {string} url */
async function open(url, viewport = DESKTOP) {
  const page = await browser.newPage({ viewport });
  await page.goto(url);
  return page;
}

/** @param {Page} page @param {string} selector */
const text = (page, selector) => page.locator(selector).first().innerText();
/** @param {Page} page */
const matches = (page) => page.locator(".view:not([hidden]) .finding:not([hidden])");

/** Whether a user sees it: on the screen, with nothing over it. @param {import("playwright-core").Locator} row */
const isSeen = (row) =>
  row.evaluate((element) => {
    const { x, y } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + 20, y + 10));
  });

test("the page opens with the project, what a mirror is and where to start", async () => {
  const header = await text(await open(SHOP), "header");
  assert.match(header, new RegExp(`commit ${head}\\s+shop\\s+Gate failed`));
  assert.match(header, /A mirror is a test that/);
  assert.match(header, /Start in tests\/copy, which holds 3 of 4 hollow mirrors/);
  assert.doesNotMatch(header, /no-negative-case/);
});

test("bars are drawn by the count that they are sorted by", async () => {
  const page = await open(SHOP);
  const bars = page.locator("[data-view=mirrors] .track i");
  const widths = await bars.evaluateAll((all) => all.map((it) => it.getBoundingClientRect().width));
  assert.deepEqual(
    widths.map((width) => Math.round((60 * width) / widths[0])),
    [60, 3, 1],
  );
});

test("a finding opens to the test, the implementation, the witness and a repair", async () => {
  const page = await open(SHOP);
  const card = matches(page).filter({ hasText: "test_net" });
  await card.locator("summary").click();
  assert.deepEqual(await card.locator("mark").allInnerTexts(), [
    "assert net(price) == (",
    "price * 0.9",
    ")",
    "price * 0.9",
  ]);
  const shown = await card.innerText();
  assert.match(shown, /It still passes if[\s\S]*price = 8[\s\S]*def net[\s\S]*Repair[\s\S]*After/);
  assert.doesNotMatch(shown, /`/);
});

test("a file that tests a copy is one row with a count", async () => {
  const page = await open(SHOP);
  assert.match(await text(page, ".cluster > summary"), /test_copy\.py[\s\S]*3 tests/);
});

test("a filter survives sharing, a reload and Back", async () => {
  const page = await open(SHOP);
  await page.getByLabel("Kind").selectOption("hollow");
  await page.getByRole("searchbox").pressSequentially("twice(");
  const shared = await open(page.url());
  assert.equal(await matches(shared).count(), 3);
  await page.reload();
  assert.equal(await page.getByRole("searchbox").inputValue(), "twice(");
  assert.equal(await matches(page).count(), 3);
  await page.goBack();
  assert.equal(await page.getByRole("searchbox").inputValue(), "");
  assert.equal(await matches(page).count(), 4);
  await page.goBack();
  assert.equal(await matches(page).count(), 64);
});

test("a link leads to one finding, open and on the screen", async () => {
  const first = await open(SHOP);
  for (const at of [1, 50]) {
    const link = await matches(first).nth(at).locator("a").getAttribute("href");
    const page = await open(SHOP + link);
    assert.equal(await page.locator(".finding[open]").count(), 1);
    assert.equal(await isSeen(matches(page).nth(at).locator(".body")), true);
  }
});

test("a folder's bar gives its mirrors and no advisory, on a phone too", async () => {
  for (const viewport of [DESKTOP, PHONE]) {
    const page = await open(SHOP, viewport);
    await page.locator("[data-where='tests/smoke']").click();
    assert.equal(await matches(page).count(), 60);
    assert.equal(await isSeen(matches(page).first()), true);
  }
});

test("filtering while scrolled down shows the first match", async () => {
  const page = await open(SHOP);
  await page.evaluate(() => scrollTo(0, 2000));
  await page.getByRole("searchbox").fill("test_1");
  assert.equal(await isSeen(page.locator(".view summary:visible").first()), true);
});

test("on a phone nothing sticks and nothing overflows", async () => {
  const page = await open(SHOP, PHONE);
  await matches(page).filter({ hasText: "test_net" }).locator("summary").click();
  await page.evaluate(() => scrollBy(0, 900));
  assert.equal(await isSeen(page.locator("#controls")), false);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width);
});

test("no mirror and no match are each a plain sentence", async () => {
  const clean = await open(report(project("clean", { ...CODE, "tests/test_a.py": ADVISED })));
  assert.match(await text(clean, ".view:visible"), /^No mirror was found in 1 test\.$/);
  const page = await open(SHOP);
  await page.getByRole("searchbox").fill("zebra");
  assert.equal(await isSeen(page.getByText("Nothing in this list matches")), true);
  await page.getByRole("button", { name: "Clear" }).click();
  assert.equal(await matches(page).count(), 64);
});

test("the search box is five stops away, and arrows move among the bars", async () => {
  const page = await open(SHOP);
  for (let stop = 0; stop < 5; stop += 1) await page.keyboard.press("Tab");
  assert.equal(await page.locator(":focus").getAttribute("type"), "search");
  await page.locator("[data-where='tests/smoke']").press("ArrowDown");
  await page.keyboard.press("Enter");
  assert.equal(await matches(page).count(), 3);
});

test("the functions that nothing watches have a list", async () => {
  const page = await open(`${SHOP}#view=unwatched-functions`);
  const names = await matches(page).locator(".badge, .subject").allTextContents();
  assert.deepEqual(names, ["mirrors-only", "net", "untested", "forgotten"]);
});

test("a change that fails the gate opens on its findings, old line beside new", async () => {
  const folder = project("change", { ...CODE, "tests/test_a.py": HONEST });
  commit(folder);
  fs.writeFileSync(path.join(folder, "tests/test_a.py"), HONEST.replace("== 40", ">= 40"));
  const page = await open(report(folder, "--since", "HEAD", "--deny", "weakening"));
  await matches(page).locator("summary").click();
  const shown = await matches(page).innerText();
  assert.match(shown, /check-loosened/);
  assert.match(shown, /was .*== 40.*\s+now .*>= 40/);
});

test("users' text is inert, and the page loads nothing", async () => {
  const folder = HOSTILE.replaceAll("/", "");
  const source = `it("${HOSTILE}", () => { /* ${HOSTILE} */ });\n`;
  const files = { "package.json": "{}", [`${folder}/a.test.ts`]: source };
  const page = await browser.newPage();
  /** @type {string[]} */
  const events = [];
  page.on("request", (request) => events.push(request.resourceType()));
  page.on("pageerror", (error) => events.push(error.message));
  await page.goto(report(project(folder, files)));
  await page.locator(".bars a").click();
  assert.equal(await matches(page).locator(".subject").textContent(), HOSTILE);
  await page.goto(`${page.url()}&rule=${encodeURIComponent(HOSTILE)}`);
  assert.equal(await page.locator("img").count(), 0);
  assert.deepEqual(events, ["document"]);
});

test("without scripts every list can still be read", async () => {
  const page = await browser.newPage({ javaScriptEnabled: false });
  await page.goto(SHOP);
  assert.deepEqual(await page.locator(".view > h2:visible").allInnerTexts(), [
    "Mirrors",
    "Advisories",
    "Unwatched functions",
  ]);
});
