// The table of owners, with its filters and keys. Every control is set from the state, never the other way round.

import { currentState, ownerOf, remember, stateOf } from "./address.js";
import { showDetail } from "./detail.js";
import { byId, data, grouped, html, isSingle } from "./dom.js";
import { capturesOf, isFiltered, itemsOf, landblocksOf, MENUS, sift } from "./filters.js";
import { showLead } from "./lead.js";

/** @import { State } from "./address.js" */

/** Only this many rows are ever in the document, however many owners changed. */
const ROWS_ON_A_PAGE = 50;

const [main, rows] = ["main", "rows"].map((id) => byId(id, HTMLElement));
const find = byId("find", HTMLInputElement);
const [clear, previous, next] = ["clear", "previous", "next"].map((id) => byId(id, HTMLButtonElement));
/** @type {State} */
let state = {};
/** @type {Owner[]} */
let matching = [];
let selected = 0;
/** @type {Owner | undefined} */
let detailed;
/** A run of keys in the search field or in the table is one entry of the history. */
let lastInput = "";

const selects = MENUS.map(({ key, label }) => {
  const select = html("select", { id: key, autocomplete: "off" });
  select.addEventListener("change", () => go({ ...state, [key]: select.value }));
  byId("filters", HTMLElement).append(html("label", {}, label, select));
  return select;
});

/** A choice that would leave nothing is not offered, unless it has been made.
 * @param {Map<string, number>[]} counts */
function showMenus(counts) {
  MENUS.forEach(({ key, titles }, n) => {
    const chosen = state[key] ?? "";
    const values = [...new Set(["", ...titles.keys(), chosen])].filter(
      (value) => value === chosen || counts[n].has(value),
    );
    const options = values.map((value) =>
      html("option", { value }, `${titles.get(value) ?? (value || "all")} (${grouped(counts[n].get(value) ?? 0)})`),
    );
    selects[n].replaceChildren(...options);
    selects[n].value = chosen;
    selects[n].className = chosen ? "active" : "";
  });
}

/** @type {(owner: Owner, index: number) => HTMLElement} */
function rowOf(owner, index) {
  const isSelected = index === selected;
  const attributes = { type: "button", tabindex: isSelected ? 0 : -1, "aria-current": String(isSelected) };
  const [capture, ...others] = capturesOf(owner);
  const where = data.captures.length > 1 ? `in ${capture}${others.length > 0 ? ` +${others.length}` : ""}` : "";
  const [matter] = [...itemsOf(owner, "effect"), ...itemsOf(owner, "kind")];
  const badges = [
    ...(owner.tags.breach ? [html("span", { class: "badge hazard" }, "breaks the contract")] : []),
    ...itemsOf(owner, "direction").map(({ title, tone }) => html("span", { class: `badge ${tone}` }, title)),
  ];
  const causes = [...itemsOf(owner, "cause"), ...itemsOf(owner, "group")].map(({ title }) => title);
  const row = html(
    "tr",
    { class: isSelected ? "selected" : "" },
    html(
      "td",
      {},
      html("button", attributes, owner.id),
      html("bdi", {}, owner.name ?? owner.case ?? ""),
      html("small", {}, [owner.model ?? [], ...landblocksOf(owner)].flat().join(" · ")),
      html("small", {}, where),
    ),
    html(
      "td",
      {},
      ...badges,
      html("p", { class: matter?.tone ?? "" }, matter?.title ?? ""),
      html("small", {}, owner.headline),
      html("small", {}, causes.join(", ")),
    ),
  );
  row.addEventListener("click", () => {
    moveTo(index);
    // In a narrow window the pictures are below the table.
    const { top } = byId("detail", HTMLElement).getBoundingClientRect();
    if (top > innerHeight - 200) scrollBy(0, top - innerHeight / 3);
  });
  return row;
}

function showRows() {
  const first = selected - (selected % ROWS_ON_A_PAGE);
  const page = matching.slice(first, first + ROWS_ON_A_PAGE);
  const hadFocus = rows.contains(document.activeElement);
  rows.replaceChildren(...page.map((owner, n) => rowOf(owner, first + n)));
  const [from, to, all] = [first + 1, first + page.length, matching.length].map(grouped);
  byId("count", HTMLElement).textContent = page.length > 0 ? `${from}–${to} of ${all}` : "No owner matches";
  previous.disabled = first === 0;
  next.disabled = first + page.length >= matching.length;
  if (hadFocus) focusRow();

  // `scrollIntoView` would move the whole page too.
  const [row, scroller] = [rows.children[selected - first], rows.closest(".rows")];
  if (!row || !scroller) return;
  const [own, frame] = [row, scroller].map((element) => element.getBoundingClientRect());
  const heading = rows.previousElementSibling?.clientHeight ?? 0;
  scroller.scrollTop += Math.min(own.top - frame.top - heading, Math.max(0, own.bottom - frame.bottom));
}

function focusRow() {
  rows.children[selected % ROWS_ON_A_PAGE]?.querySelector("button")?.focus({ preventScroll: true });
}

/** The owner stays selected if the filters let it through, and otherwise the first that they do is.
 * @param {State} wanted */
function show(wanted) {
  const [sifted, owner] = [sift(wanted), ownerOf(wanted)];
  matching = sifted.matching;
  selected = owner ? Math.max(0, matching.indexOf(owner)) : 0;
  state = { ...wanted, ...stateOf(matching[selected]) };
  if (find.value !== (state.find ?? "")) find.value = state.find ?? "";
  clear.hidden = !isFiltered(state);
  const absence = wanted.owner && !owner ? `This page has no row for ${wanted.owner}.` : "";
  byId("notice", HTMLElement).textContent = [absence, data.leftOut ?? ""].join(" ").trim();
  showMenus(sifted.counts);
  showRows();
  if (detailed !== matching[selected]) showDetail(matching[selected]);
  detailed = matching[selected];
}

/** @type {(wanted: State, input?: string) => void} */
function go(wanted, input = "") {
  show(wanted);
  remember(state, !input || input !== lastInput);
  lastInput = input;
}

/** @type {(index: number, input?: string) => void} */
function moveTo(index, input) {
  go({ ...state, ...stateOf(matching[Math.max(0, Math.min(matching.length - 1, index))]) }, input);
  focusRow();
}

find.addEventListener("input", () => go({ ...state, ...stateOf(), find: find.value }, "search"));
clear.addEventListener("click", () => {
  go(stateOf(matching[selected]));
  focusRow();
});
previous.addEventListener("click", () => moveTo(selected - (selected % ROWS_ON_A_PAGE) - ROWS_ON_A_PAGE));
next.addEventListener("click", () => moveTo(selected - (selected % ROWS_ON_A_PAGE) + ROWS_ON_A_PAGE));
rows.addEventListener("keydown", (event) => {
  const page = ROWS_ON_A_PAGE;
  const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity }[event.key];
  if (step === undefined) return;
  event.preventDefault();
  moveTo(selected + step, "table");
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === find) return;
  event.preventDefault();
  find.focus();
});
document.addEventListener("follow", (event) => {
  go(/** @type {CustomEvent<State>} */ (event).detail);
  main.scrollIntoView();
  focusRow();
});
addEventListener("popstate", () => {
  lastInput = "";
  show(currentState());
});
const theme = byId("theme", HTMLSelectElement);
theme.addEventListener("change", () => document.documentElement.setAttribute("data-theme", theme.value));

main.className = isSingle ? "single" : data.owners.length === 0 ? "empty" : "";
showLead();
show(currentState());
// A pasted link leads to its owner. After a reload or Back the browser knows better.
const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
if (location.hash.length > 1 && arrival?.type === "navigate") main.scrollIntoView();
