const form = document.getElementById("filters");
const fields = form.elements;
const bars = document.querySelectorAll("[data-filter]");
const cards = [...document.querySelectorAll("article")].map((element) => ({
  element,
  text: element.textContent.toLowerCase(),
}));

function filter() {
  const words = fields.words.value.toLowerCase().split(/\s+/);
  const chosen = ["kind", "rule", "folder"].filter((name) => fields[name].value);
  let shown = 0;
  for (const { element, text } of cards) {
    const matches =
      chosen.every((name) => element.dataset[name] === fields[name].value) &&
      words.every((word) => text.includes(word)) &&
      !(fields.fresh?.checked && "old" in element.dataset);
    element.hidden = !matches;
    if (matches) shown += 1;
  }
  fields.shown.value = `${shown} of ${cards.length} shown`;
  for (const bar of bars) {
    bar.setAttribute("aria-pressed", fields[bar.dataset.filter].value === bar.value);
  }
}

for (const bar of bars) {
  const field = fields[bar.dataset.filter];
  bar.disabled = ![...field.options].some((option) => option.value === bar.value);
  bar.addEventListener("click", () => {
    field.value = field.value === bar.value ? "" : bar.value;
    filter();
  });
}
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
// The fields still hold their old values while this event is handled.
form.addEventListener("reset", () => setTimeout(filter));
form.hidden = false;
filter();
