// The page of a whole audit.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  browser,
  CODE,
  commit,
  DESKTOP,
  expand,
  HONEST,
  IMPORT,
  isSeen,
  matches,
  open,
  PHONE,
  report,
  tests,
  text,
} from "./browser.mjs";
import { project } from "./project.mjs";

const HOSTILE = "</script><img src=x onerror=alert(1)>&amp;'`#=%";
const ADVISED = `${HONEST}    discount(10, 50) == 5\n`;

const shop = project("shop", {
  ...CODE,
  "tests/smoke/test_runs.py": IMPORT + tests(60, (n) => `discount(${n}, 5)  # does not raise`),
  "tests/smoke/test_advised.py": ADVISED,
  "tests/copy/test_copy.py": `def twice(n):\n    return n * 2\n${tests(3, (n) => `assert twice(${n}) == ${n * 2}`)}`,
  "tests/net/test_net.py": `${IMPORT}def test_net():\n    price = 8\n    assert net(price) == (\n        price * 0.9\n    )\n`,
});
const head = commit(shop);
const SHOP = report(shop);

test("the page opens with the project, what a mirror is and where to start", async () => {
  const header = await text(await open(report(shop, "--max-ratio", "100")), "header");
  assert.match(header, new RegExp(`commit ${head}\\s+shop\\s+Gate passed`));
  assert.match(header, /A mirror is a test that/);
  assert.match(header, /Start in tests\/copy, which holds 3 of 4 hollow mirrors/);
  assert.doesNotMatch(header, /no-negative-case/);
});

test("bars are drawn by the count that they are sorted by", async () => {
  const page = await open(SHOP);
  const bars = page.locator("[href^='#view=mirrors'] .track i");
  const widths = await bars.evaluateAll((all) => all.map((it) => it.getBoundingClientRect().width));
  assert.deepEqual(
    widths.map((width) => Math.round((60 * width) / widths[0])),
    [60, 3, 1],
  );
});

test("a finding opens to the test, the implementation, the witness and a repair", async () => {
  const page = await open(SHOP);
  const card = await expand(page, "test_net");
  assert.deepEqual(await card.locator("mark").allInnerTexts(), [
    "assert net(price) == (",
    "price * 0.9",
    ")",
    "price * 0.9",
  ]);
  const shown = await card.innerText();
  assert.match(shown, /It still passes if[\s\S]*price = 8[\s\S]*def net[\s\S]*Repair/);
  assert.doesNotMatch(shown, /`/);
});

test("a file that tests a copy is one row with a count", async () => {
  const page = await open(SHOP);
  assert.match(await text(page, ".cluster > summary"), /test_copy\.py[\s\S]*3 hollow mirrors/);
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
    const link = await matches(first).nth(at).getByText("Link to this").getAttribute("href");
    const page = await open(SHOP + link);
    assert.equal(await page.locator(".finding[open]").count(), 1);
    assert.equal(await isSeen(matches(page).nth(at).locator(".body")), true);
  }
});

test("a folder's bar gives its mirrors and no advisory, on a phone too", async () => {
  for (const viewport of [DESKTOP, PHONE]) {
    const page = await open(SHOP, viewport);
    await page.locator(".bars a", { hasText: "tests/smoke" }).click();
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
  await expand(page, "test_net");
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

test("the search box is seven stops away, and arrows move among the bars", async () => {
  const page = await open(SHOP);
  for (let stop = 0; stop < 7; stop += 1) await page.keyboard.press("Tab");
  assert.equal(await page.locator(":focus").getAttribute("type"), "search");
  await page.locator(".bars a", { hasText: "tests/smoke" }).press("ArrowDown");
  await page.keyboard.press("Enter");
  assert.equal(await matches(page).count(), 3);
});

test("the functions that nothing watches have a list", async () => {
  const page = await open(`${SHOP}#view=unwatched-functions`);
  const names = await matches(page).locator(".badge, .subject").allTextContents();
  assert.deepEqual(names, ["untested", "forgotten", "mirrors-only", "net"]);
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
  await page.locator("summary a").click();
  assert.equal(await matches(page).locator(".subject").textContent(), HOSTILE);
  await page.goto(`${page.url()}&rule=${encodeURIComponent(HOSTILE)}`);
  assert.equal(await page.locator("img").count(), 0);
  assert.deepEqual(events, ["document"]);
});

test("Enter on a bar takes the keyboard to the list", async () => {
  const page = await open(SHOP);
  await page.locator(".bars a").first().press("Enter");
  assert.equal(await isSeen(page.locator(":focus")), true);
  await page.keyboard.press("Tab");
  assert.match(await text(page, ":focus"), /^smoke\s+test_0/);
});

test("the address keeps each open finding until it is closed", async () => {
  const page = await open(SHOP);
  for (const name of ["test_net", "test_31", "test_32", "test_32"]) await expand(page, name);
  const shared = await open(page.url());
  const names = await shared.locator(".finding[open] .subject").allTextContents();
  assert.deepEqual(names, ["test_net", "test_31"]);
});

test("a link to a finding that is gone says so", async () => {
  const page = await open(`${SHOP}#finding=0123`);
  assert.equal(await isSeen(page.getByText("is not in this report")), true);
});

test("on a phone, a clean result is on the first screen", async () => {
  const spare = {
    "src/a/a.py": "def a():\n    return 1 + 1\n",
    "src/b/b.py": "def b():\n    return 1 + 2\n",
  };
  const page = await open(
    report(project("calm", { ...CODE, ...spare, "tests/test_a.py": HONEST })),
    PHONE,
  );
  assert.equal(await isSeen(page.getByText("No mirror was found").first()), true);
});

test("an unwatched function opens to its body", async () => {
  const card = await expand(await open(`${SHOP}#view=unwatched-functions`), "forgotten");
  assert.match(await card.innerText(), /def forgotten[\s\S]*return price \+ 7/);
});

test("a report on one test file judges no other code", async () => {
  const folder = project("partial", {
    ...CODE,
    "src/tax.py": "def tax(net):\n    return net // 5\n",
    "tests/test_a.py": HONEST,
    "tests/test_tax.py": "from tax import tax\ndef test_tax():\n    assert tax(200) == 40\n",
  });
  const page = await open(`${report(folder, "tests/test_a.py")}#view=unwatched-functions`);
  assert.deepEqual(await matches(page).locator(".subject").allTextContents(), ["net", "forgotten"]);
  assert.match(await text(page, "header"), /only the tests in tests\/test_a\.py were read/);
  assert.doesNotMatch(await (await expand(page, "forgotten")).innerText(), /delete|no test can/);
  const whole = await open(report(folder, "tests"));
  assert.doesNotMatch(await text(whole, "header"), /were read/);
});

test("code in a hidden folder that the tests import has its functions listed", async () => {
  const folder = project("hidden", {
    "package.json": "{}",
    ".core/tax.js":
      "export const tax = (net) => net / 5;\nexport const spare = (net) => net + 1;\n",
    "tests/tax.test.js":
      'import { tax } from "../.core/tax.js";\nit("adds", () => expect(tax(200)).toBe(40));\n',
  });
  for (const args of [[], ["--impl", ".core"]]) {
    const page = await open(`${report(folder, ...args)}#view=unwatched-functions`);
    assert.deepEqual(await matches(page).locator(".subject").allTextContents(), ["spare"]);
  }
});

const INVOICE = {
  "pyproject.toml": CODE["pyproject.toml"],
  "src/bill.py":
    'def invoice(name, net):\n    return {"name": name, "tax": net // 5, "points": net // 10}\n',
};
/** @param {string} check */
const billTest = (check) => ({
  "tests/test_bill.py": `from bill import invoice\ndef test_invoice_adds_tax():\n    assert invoice("Ann", 200)${check}\n`,
});

test("a mirror marks the part that it does not observe, in the function's source", async () => {
  const page = await open(
    report(project("blind", { ...INVOICE, ...billTest('["name"] == "Ann"') })),
  );
  const source = (await expand(page, "test_invoice")).locator("figure", { hasText: "def invoice" });
  assert.deepEqual(await source.locator("mark").allInnerTexts(), ["name", "net // 5"]);
});

test("a function that is tested in part marks what no check observes", async () => {
  const folder = project("in-part", { ...INVOICE, ...billTest('["tax"] == 40') });
  const card = await expand(await open(`${report(folder)}#view=unwatched-functions`), "invoice");
  assert.deepEqual(await card.locator("mark").allInnerTexts(), [
    "def invoice(name, net):",
    "net // 10",
  ]);
  assert.match(await card.innerText(), /no check notices if invoice gets points wrong/);
});

test("a survivor is a diff, with the tests that stayed green", async () => {
  const folder = project("proof", {
    "pyproject.toml": CODE["pyproject.toml"],
    "fee.py": "def fee(total):\n    if total >= 300:\n        return 0\n    return 5\n",
    "test_fee.py":
      "import unittest\nfrom fee import fee\nclass Fees(unittest.TestCase):\n    def test_fee(self):\n        self.assertEqual([fee(1), fee(900)], [5, 0])\n",
  });
  const page = await open(report(folder, "prove", "--", "python3", "-m", "unittest"));
  const card = await expand(page, "no test notices");
  assert.deepEqual(await card.locator(".side pre").allInnerTexts(), [
    "- if total >= 300:",
    "+ if total > 300:",
  ]);
  assert.match(await card.innerText(), /def fee[\s\S]*Stayed green \(1\)\s+.*unittest/);
  assert.match(await text(page, "header"), /proof[\s\S]*Failed on survivors \(1\)/);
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
