// The page of a change, and its filters.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  CODE,
  changeReport,
  expand,
  HONEST,
  IMPORT,
  isSeen,
  matches,
  open,
  PHONE,
  tests,
  text,
} from "./browser.mjs";

const LONG = "tests/integration/with_a_database/and_a_queue/and_a_cache/behind_a_proxy";
/** @param {number} count */
const weak = (count) => IMPORT + tests(count, (n) => `assert net(${n}) == ${n} * 0.9`);
const smoke = IMPORT + tests(2, (n) => `discount(${n}, 5)  # does not raise`);
/** @param {string} last */
const longCheck = (last) =>
  `${IMPORT}def test_long():\n    assert [discount(n, 50) for n in range(0, 80, 2)] == [\n${Array.from({ length: 39 }, (_, n) => `        ${n}.000,\n`).join("")}        ${last},\n    ]\n`;
const setUp = `${IMPORT}import os\ndef test_set_up():\n${"    os.getcwd()\n".repeat(25)}`;
/** @param {string} indent */
const checks = (indent) =>
  `${indent}assert discount(10, 50) == 5\n${indent}assert discount(30, 50) == 15\n`;

const CHANGE = changeReport(
  "change",
  {
    ...CODE,
    "tests/old/test_old.py": weak(3),
    "tests/unit/test_a.py": HONEST,
    "tests/unit/test_long.py": longCheck("39"),
    "tests/unit/test_set_up.py": setUp + checks("    "),
    "tests/unit/test_gone.py":
      IMPORT +
      tests(25, (n) => `assert discount(${n * 200}, 25) == ${n * 150}`).replaceAll(
        "test_",
        "test_gone_",
      ),
  },
  {
    "tests/old/test_old.py": `${weak(3)}# edited\n`,
    "tests/unit/test_a.py": HONEST.replace("== 40", ">= 40"),
    "tests/unit/test_long.py": longCheck("41"),
    "tests/unit/test_set_up.py": `${setUp}    if discount(2, 2) > 1 and discount(4, 2) > 3:\n${checks("        ")}`,
    "tests/unit/test_gone.py": IMPORT,
    "tests/unit/test_smoke.py": smoke,
    "tests/unit/deep/test_new.py": `${IMPORT}def test_fresh():\n    assert net(70) == 70 * 0.9\n`,
    [`tests/one/${LONG}/test_x.py`]: smoke.replaceAll("5)", "6)"),
    [`tests/two/${LONG}/test_x.py`]: smoke.replaceAll("5)", "7)"),
  },
  ...["--deny", "weakening", "--fail-on", "hollow"],
);
const CHANGES = `${CHANGE}#view=changes`;

/**
 * Chooses each value of each menu, and within it each value of the other menus, down to `depth`.
 * It runs in the page, and gives each label with the length of the list that it led to.
 * @param {number} depth
 */
function walkMenus(depth) {
  /** @type {[string, number][]} */
  const seen = [];
  const listed = () =>
    document.querySelectorAll(".view:not([hidden]) .finding:not([hidden])").length;
  /** @param {HTMLSelectElement} menu @param {string} value */
  const choose = (menu, value) => {
    menu.value = value;
    menu.dispatchEvent(new Event("input", { bubbles: true }));
  };
  /** @param {HTMLSelectElement[]} menus @param {number} left */
  const walk = (menus, left) => {
    for (const menu of left > 0 ? menus : []) {
      for (const [value, label] of Array.from(menu.options, (it) => [it.value, it.text]).slice(1)) {
        choose(menu, value);
        seen.push([label, listed()]);
        walk(
          menus.filter((it) => it !== menu),
          left - 1,
        );
      }
      choose(menu, "");
    }
  };
  walk([...document.querySelectorAll("select")], depth);
  return seen;
}

test("each count in a menu is what choosing it shows, whatever else is chosen", async () => {
  const seen = [];
  for (const view of ["mirrors", "mirrors&words=net", "changes", "tests-that-left-the-count"]) {
    seen.push(...(await (await open(`${CHANGE}#view=${view}`)).evaluate(walkMenus, 2)));
  }
  assert.ok(seen.length > 100, `only ${seen.length} choices`);
  assert.deepEqual(
    seen.filter(([label, listed]) => !label.endsWith(` (${listed})`)),
    [],
  );
});

test("each count on a link, tile, bar or tab is what a click shows", async () => {
  const page = await open(CHANGE);
  const [promised, shown] = [[0], [0]];
  for (const link of await page.locator("a[data-count]").all()) {
    const [number] =
      /\d+/.exec(await link.evaluate((it) => (it.querySelector("b") ?? it).textContent)) ?? [];
    promised.push(Number(number ?? (await link.getAttribute("data-count"))));
    await link.click();
    shown.push(await matches(page).count());
  }
  await page.goto(`${CHANGE}#view=mirrors&where=tests/unit&words=test_1`);
  for (const tab of await page.locator("nav a").all()) {
    promised.push(Number(await tab.locator("span").innerText()));
    await tab.click();
    shown.push(await matches(page).count());
  }
  assert.ok(promised.length > 15, `only ${promised.length} counts`);
  assert.deepEqual(shown, promised);
});

test("the verdict, the tile and the tab count the same changes", async () => {
  const page = await open(CHANGES);
  assert.match(await text(page, ".verdict"), /27 denied changes/);
  assert.match(await text(page, ".failures"), /changes \(27\)/);
  assert.match(await text(page, ".tiles .changes"), /^28\s+Changes\s+25 test-removed/);
  assert.equal(await matches(page).count(), 28);
});

test("the summary leads to what failed the gate, not to older mirrors", async () => {
  const page = await open(CHANGE);
  assert.deepEqual(await page.locator(".start").allInnerTexts(), [
    "tests/unit/deep/test_new.py",
    "tests/unit/test_gone.py",
  ]);
  await page.locator(".start").first().click();
  assert.deepEqual(await matches(page).locator(".subject").allTextContents(), ["test_fresh"]);
  assert.equal(await isSeen(matches(page)), true);
});

test("a change opens on the old line beside the new, and on no example", async () => {
  const card = await expand(await open(CHANGES), "test_half");
  assert.deepEqual(await card.locator(".side pre").allInnerTexts(), [
    "assert discount(80, 50) == 40",
    "assert discount(80, 50) >= 40",
  ]);
  assert.doesNotMatch(await card.innerText(), /example|test_discount/);
});

test("a long check shows the part that differs", async () => {
  const card = await expand(await open(CHANGES), "test_long");
  assert.deepEqual(await card.locator(".side mark").allInnerTexts(), ["39", "41"]);
});

test("checks that moved under one condition are one row, which starts with that", async () => {
  const page = await open(CHANGES);
  const card = await expand(page, "test_set_up");
  assert.equal(await matches(page).filter({ hasText: "test_set_up" }).count(), 1);
  const condition = "if discount(2, 2) > 1 and discount(4, 2) > 3";
  assert.deepEqual(await card.locator(".side pre").allInnerTexts(), [
    "always ran: assert discount(10, 50) == 5",
    `only ${condition}`,
  ]);
  assert.deepEqual(await card.locator(".code mark").allInnerTexts(), [condition]);
  assert.equal(await card.locator(".code pre", { hasText: "getcwd" }).count(), 3);
});

test("the last of many findings with one cause can be found and opened", async () => {
  const page = await open(CHANGES);
  assert.match(await text(page, ".view:visible .cluster > summary"), /test_gone\.py lost 25 tests/);
  await page.getByRole("searchbox").fill("test_gone_24");
  assert.match(await (await expand(page, "test_gone_24")).innerText(), /it is gone/);
});

test("a deleted test is named, and a search from another tab leads to it", async () => {
  const page = await open(CHANGE);
  await page.getByRole("searchbox").fill("test_gone_23");
  await page.getByRole("link", { name: "Tests that left the count 1" }).click();
  assert.match(
    await matches(page).innerText(),
    /^test_gone_23 deleted\s+tests\/unit\/test_gone\.py:48$/,
  );
});

test("a folder comes with its subfolders, and a click on a path gives that file", async () => {
  const page = await open(CHANGE);
  await page.getByLabel("Folder").selectOption("tests/unit");
  assert.equal(
    await text(page, "#shown"),
    "Mirrors: 3 of 10 shown in tests/unit and its subfolders",
  );
  await matches(page).last().locator("a.name").click();
  assert.equal(await text(page, "#shown"), "Mirrors: 2 of 10 shown in tests/unit/test_smoke.py");
});

test("on a phone, no path is cut and nothing overflows", async () => {
  const page = await open(CHANGE, PHONE);
  const names = page.locator(".name:visible", { hasText: LONG });
  const overflows = await names.evaluateAll((all) =>
    all.map((it) => it.scrollWidth > it.clientWidth),
  );
  assert.deepEqual(overflows, Array(6).fill(false));
  await page.goto(CHANGES);
  await expand(page, "test_long");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width);
});
