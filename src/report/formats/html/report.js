// The address is the only state: each control writes it, and `show` draws what it says.

/** @param {string} selector @param {ParentNode} scope @returns {HTMLElement[]} */
const all = (selector, scope = document) =>
  Array.from(scope.querySelectorAll(selector), (it) => /** @type {HTMLElement} */ (it));
/** @param {string} selector @param {ParentNode} scope */
const one = (selector, scope = document) =>
  /** @type {HTMLElement} */ (scope.querySelector(selector));
/** @param {string} name */
const field = (name) => /** @type {HTMLInputElement} */ (one(`[name=${name}]`));
const address = () => new URLSearchParams(location.hash.slice(1));

/** @param {Element} card */
const idOf = (card) => card.id.replace("finding=", "");

const results = one("#results");
const form = one("form");
const MENUS = ["kind", "rule", "where", "status"];
/** @type {Record<string, string>} */
const STATUSES = { fails: "fails the gate", new: "new", old: "not new" };

/** A file and each folder above it. @param {string} file */
const places = (file) => file.split("/").map((_, at, parts) => parts.slice(0, at + 1).join("/"));

const views = all(".view").map((element) => ({
  element,
  name: element.id.replace("view=", ""),
  findings: all(".finding", element).map((card) => {
    const { kind = "", rule = "", status = "", file = "" } = card.dataset;
    /** The values of each menu that show it. @type {Record<string, string[]>} */
    const values = { kind: [kind], rule: [rule], where: places(file), status: status.split(" ") };
    const parts = all(".badge, .what, .witness, pre, li", card).map((part) => part.textContent);
    return { card, file, values, text: [rule, ...parts].join(" ").toLowerCase() };
  }),
}));
/** @typedef {(typeof views)[number]} View */

/** The findings that the address has open; null for one that is gone. @param {URLSearchParams} state */
const linked = (state) =>
  state.getAll("finding").map((id) => document.getElementById(`finding=${id}`));

/** @param {URLSearchParams} state */
function viewOf(state) {
  const holder = views.find((view) => linked(state).some((it) => view.element.contains(it)));
  const name = state.get("view") ?? results.dataset.view;
  return holder ?? views.find((view) => view.name === name) ?? views[0];
}

/**
 * The findings of a view that pass every filter, but for one that is about to be chosen.
 * @param {View} view @param {URLSearchParams} state @param {string} [free]
 */
function matching(view, state, free) {
  const words = (state.get("words") ?? "").toLowerCase().split(/\s+/);
  const menus = MENUS.filter((name) => name !== free && state.get(name));
  return view.findings.filter(
    ({ values, text }) =>
      menus.every((name) => values[name].includes(state.get(name) ?? "")) &&
      words.every((word) => text.includes(word)),
  );
}

/**
 * Offers each value with the number of findings that choosing it would show.
 * @param {string} name @param {View} view @param {URLSearchParams} state
 */
function fillMenu(name, view, state) {
  const menu = /** @type {HTMLSelectElement} */ (one(`[name=${name}]`));
  const chosen = state.get(name) ?? "";
  /** @type {Map<string, number>} */
  const counts = new Map(chosen ? [[chosen, 0]] : []);
  // A file is chosen by a click on its path, and "new" says nothing where nothing is old.
  const hasOld = view.findings.some(({ values }) => values.status.includes("old"));
  for (const { values, file } of matching(view, state, name)) {
    for (const value of values[name]) {
      const isIdle =
        name === "where" ? value === file : name === "status" && value === "new" && !hasOld;
      if (value && (value === chosen || !isIdle)) counts.set(value, (counts.get(value) ?? 0) + 1);
    }
  }
  const options = [...counts].sort(([value, count], [other, otherCount]) =>
    name === "where" ? value.localeCompare(other) : otherCount - count,
  );
  menu.length = 1;
  for (const [value, count] of options) {
    const label = name === "status" && Object.hasOwn(STATUSES, value) ? STATUSES[value] : value;
    menu.add(new Option(`${label} (${count})`, value));
  }
  menu.value = chosen;
  menu.hidden = menu.length === 1;
}

/** A search and a place hold from tab to tab. @param {View} view @param {URLSearchParams} state */
function carried(view, state) {
  const kept = [...state].filter(([name]) => name === "words" || name === "where");
  return new URLSearchParams([["view", view.name], ...kept]);
}

function show() {
  const state = address();
  const view = viewOf(state);
  for (const [at, tab] of all("nav a").entries()) {
    const target = carried(views[at], state);
    views[at].element.hidden = views[at] !== view;
    tab.ariaCurrent = String(views[at] === view);
    tab.setAttribute("href", `#${target}`);
    one("span", tab).textContent = String(matching(views[at], target).length);
  }
  const place = state.get("where");
  for (const bar of all(".bars a")) {
    const target = new URLSearchParams(bar.getAttribute("href")?.slice(1));
    bar.ariaCurrent = String(target.get("view") === view.name && target.get("where") === place);
  }
  for (const name of MENUS) fillMenu(name, view, state);
  field("words").value = state.get("words") ?? "";

  const shown = new Set(matching(view, state));
  for (const finding of view.findings) finding.card.hidden = !shown.has(finding);
  for (const cluster of all(".cluster", view.element)) {
    const count = all(".finding:not([hidden])", cluster).length;
    const label = one(".count", cluster);
    cluster.hidden = count === 0;
    label.textContent = `${count} ${label.dataset.noun}${count === 1 ? "" : "s"}`;
    if (state.has("words")) cluster.setAttribute("open", "");
  }
  const total = view.findings.length;
  const isFile = views.some((each) => each.findings.some(({ file }) => file === place));
  const where = place ? ` in ${place}${isFile ? "" : " and its subfolders"}` : "";
  one("#shown").textContent =
    `${view.element.dataset.title}: ${shown.size} of ${total} shown${where}`;
  one("#shown").hidden = form.hidden = total === 0;
  one("#nothing").hidden = shown.size > 0 || total === 0;
  one("#gone").hidden = !linked(state).includes(null);
}

/** Follows a link, Back or a reload: draws the view and scrolls to what it names. */
function arrive() {
  show();
  const cards = linked(address()).filter((card) => card !== null);
  for (const card of all(".finding[open]")) card.toggleAttribute("open", cards.includes(card));
  for (const card of cards) {
    for (const box of [card, card.closest(".cluster")]) box?.setAttribute("open", "");
    addExample(card);
  }
  const last = cards.findLast((card) => !card.hidden);
  if (location.hash) (last ?? results).scrollIntoView();
  return last;
}

/** @param {URLSearchParams} state @param {boolean} replace */
function record(state, replace) {
  if (`#${state}` !== location.hash) {
    history[replace ? "replaceState" : "pushState"](null, "", `#${state}`);
  }
}

/** @param {Element} card */
function addExample(card) {
  const example = document.getElementById(`example-${card.getAttribute("data-rule")}`);
  if (example instanceof HTMLTemplateElement && !one(".example", card)) {
    one(".repair", card).after(example.content.cloneNode(true));
  }
}

form.addEventListener("input", ({ target }) => {
  const earlier = address();
  const state = new URLSearchParams({ view: viewOf(earlier).name });
  for (const name of ["words", ...MENUS]) {
    if (field(name).value) state.set(name, field(name).value);
  }
  for (const card of linked(earlier)) if (card) state.append("finding", idOf(card));
  // One search is one step back, however many keys it took.
  record(state, target === field("words") && earlier.has("words"));
  show();
  const { top } = results.getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) results.scrollIntoView();
});
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", (event) => {
  event.preventDefault();
  record(new URLSearchParams({ view: viewOf(address()).name }), false);
  arrive();
});

document.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  const link = target.closest("a");
  const card = target.closest(".finding > summary")?.parentElement;
  if (link) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    record(new URLSearchParams(link.hash.slice(1)), false);
    const opened = arrive();
    // The link has scrolled away, so the keyboard goes on from what it led to.
    const stop = opened ? one("summary", opened) : one("#shown");
    if (!link.closest("nav")) stop.focus({ preventScroll: true });
  } else if (card) {
    const state = address();
    state.set("view", viewOf(state).name);
    if (card.hasAttribute("open")) state.delete("finding", idOf(card));
    else state.append("finding", idOf(card));
    record(state, true);
    addExample(card);
  }
});

// A row of links is one stop for the Tab key, and the arrow keys move within it.
for (const toolbar of all("[role=toolbar]")) {
  const links = all("a", toolbar);
  /** @param {EventTarget | null} stop */
  const rest = (stop) => {
    for (const link of links) link.tabIndex = link === stop ? 0 : -1;
  };
  rest(links[0]);
  toolbar.addEventListener("focusin", ({ target }) => rest(target));
  toolbar.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    links.at((links.indexOf(one(":focus")) + step) % links.length)?.focus();
  });
}

history.scrollRestoration = "manual";
addEventListener("popstate", arrive);
one("#controls").hidden = views.every((view) => view.findings.length === 0);
document.body.classList.add("live");
arrive();
