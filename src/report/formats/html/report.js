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

const results = one("#results");
const form = one("form");
const MENUS = { kind: "kind", rule: "rule", where: "folder" };
const views = all(".view").map((element) => ({
  element,
  name: element.id.replace("view=", ""),
  findings: all(".finding", element).map((card) => ({
    card,
    text: all("summary, .witness, pre", card)
      .map((part) => part.textContent)
      .concat(card.dataset.rule ?? "")
      .join(" ")
      .toLowerCase(),
  })),
}));

/** @param {URLSearchParams} state */
function viewOf(state) {
  const linked = document.getElementById(`finding=${state.get("finding")}`);
  const name = state.get("view") ?? results.dataset.view;
  const holder = views.find((view) => view.element.contains(linked));
  return { linked, view: holder ?? views.find((view) => view.name === name) ?? views[0] };
}

/**
 * Offers what the list holds, and whatever else the address names.
 * @param {string} name @param {string[]} values @param {string} chosen
 */
function fillMenu(name, values, chosen) {
  const menu = /** @type {HTMLSelectElement} */ (one(`[name=${name}]`));
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const value of values) if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
  menu.length = 1;
  for (const [value, count] of [...counts].sort((left, right) => right[1] - left[1])) {
    menu.add(new Option(`${value} (${count})`, value));
  }
  if (chosen && !counts.has(chosen)) menu.add(new Option(chosen, chosen));
  menu.value = chosen;
  menu.hidden = menu.length === 1;
}

/** @param {DOMStringMap} facts @param {URLSearchParams} state */
function passes(facts, state) {
  /** @param {string} name @param {(string | undefined)[]} values */
  const allows = (name, ...values) => !state.get(name) || values.includes(state.get(name) ?? "");
  return (
    allows("kind", facts.kind) &&
    allows("rule", facts.rule) &&
    allows("where", facts.folder, facts.file) &&
    !(state.has("new") && "old" in facts)
  );
}

function show() {
  const state = address();
  const { view } = viewOf(state);
  const { element, findings } = view;
  for (const each of views) each.element.hidden = each !== view;
  for (const [at, tab] of all("nav a").entries()) tab.ariaCurrent = String(views[at] === view);
  for (const bar of all(".bars a")) {
    const isChosen = bar.dataset.view === view.name && bar.dataset.where === state.get("where");
    bar.ariaCurrent = String(isChosen);
  }
  for (const [name, fact] of Object.entries(MENUS)) {
    const values = findings.map(({ card }) => card.dataset[fact] ?? "");
    fillMenu(name, values, state.get(name) ?? "");
  }
  field("words").value = state.get("words") ?? "";
  field("new").checked = state.has("new");
  one("label", form).hidden = !("mixed" in element.dataset || state.has("new"));

  const words = field("words").value.toLowerCase().split(/\s+/);
  for (const { card, text } of findings) {
    card.hidden = !(passes(card.dataset, state) && words.every((word) => text.includes(word)));
  }
  for (const cluster of all(".cluster", element)) {
    const count = all(".finding:not([hidden])", cluster).length;
    cluster.hidden = count === 0;
    one(".count", cluster).textContent = `${count} ${count === 1 ? "test" : "tests"}`;
  }
  const shown = findings.filter(({ card }) => !card.hidden).length;
  const isEmpty = findings.length === 0;
  one("#shown").textContent = `${element.dataset.title}: ${shown} of ${findings.length} shown`;
  one("#shown").hidden = form.hidden = isEmpty;
  one("#nothing").hidden = shown > 0 || isEmpty;
}

/** Follows a link, Back or a reload: draws the view and scrolls to what it names. */
function arrive() {
  show();
  const { linked } = viewOf(address());
  if (linked) {
    for (const box of [linked, linked.closest(".cluster")]) box?.setAttribute("open", "");
    addExample(linked);
    linked.scrollIntoView();
  } else if (location.hash) {
    results.scrollIntoView();
  }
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
  const state = new URLSearchParams({ view: viewOf(earlier).view.name });
  for (const name of ["words", ...Object.keys(MENUS)]) {
    if (field(name).value) state.set(name, field(name).value);
  }
  if (field("new").checked) state.set("new", "1");
  // One search is one step back, however many keys it took.
  record(state, target === field("words") && earlier.has("words"));
  show();
  const { top } = results.getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) results.scrollIntoView();
});
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", (event) => {
  event.preventDefault();
  record(new URLSearchParams({ view: viewOf(address()).view.name }), false);
  arrive();
});

for (const bar of all(".bars a")) {
  const { view = "", where = "" } = bar.dataset;
  bar.setAttribute("href", `#${new URLSearchParams({ view, where })}`);
}
document.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  const link = target.closest("a");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    record(new URLSearchParams(link.hash.slice(1)), false);
    arrive();
  }
  const card = target.closest(".finding > summary")?.parentElement;
  if (card) {
    const state = address();
    state.set("view", viewOf(state).view.name);
    if (card.hasAttribute("open")) state.delete("finding");
    else state.set("finding", card.id.replace("finding=", ""));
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
