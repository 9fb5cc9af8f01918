// The summary, and the table of owners with its filters and keys.

import { detailOf, whereOf } from "./detail.js";
import { byId, data, html } from "./dom.js";

/** Only this many rows are ever in the document, however many owners changed. */
const ROWS_ON_A_PAGE = 50;

const rows = byId("rows", HTMLElement);
const find = byId("find", HTMLInputElement);
const [previous, next] = ["previous", "next"].map((id) => byId(id, HTMLButtonElement));
let matching = data.owners;
let selected = 0;

/** @type {(owner: Owner) => string[]} */
function landblocksOf({ id, scenes }) {
  const cells = scenes.flatMap(({ home, sides }) => [
    ...(home ? [home] : []),
    ...sides.flatMap(({ cells }) => (cells === null ? [] : data.sets[cells])),
  ]);
  return [...new Set([...(id.includes("#") ? [id] : []), ...cells].map((cell) => cell.slice(0, 6)))];
}

/** A menu of the values that owners have. Gives the test of whether an owner has the chosen one.
 * @type {(id: string, valuesOf: (owner: Owner) => string[]) => (owner: Owner) => boolean} */
function menu(id, valuesOf) {
  const select = byId(id, HTMLSelectElement);
  /** @type {Map<string, Set<Owner>>} */
  const owners = new Map();
  for (const owner of data.owners) {
    const values = valuesOf(owner);
    for (const value of values.length > 0 ? values : ["not known"]) {
      owners.set(value, (owners.get(value) ?? new Set()).add(owner));
    }
  }
  select.append(html("option", { value: "" }, "all"));
  for (const value of [...owners.keys()].sort()) {
    select.append(html("option", { value }, `${value} (${owners.get(value)?.size})`));
  }
  select.addEventListener("change", filter);
  return (owner) => owners.get(select.value)?.has(owner) ?? true;
}

const menus = [
  menu("setup", ({ model }) => (model ? [model] : [])),
  menu("cause", ({ causes }) => causes),
  menu("landblock", landblocksOf),
];

function filter() {
  const words = find.value.trim().toLowerCase();
  /** @type {(owner: Owner) => string} */
  const text = ({ id, name, model, captures }) =>
    [id, name, model, ...captures.map((n) => data.captures[n].name)].join("\n");
  matching = data.owners.filter(
    (owner) => menus.every((has) => has(owner)) && text(owner).toLowerCase().includes(words),
  );
  select(0);
}

/** @type {(owner: Owner, index: number) => HTMLElement} */
function rowOf(owner, index) {
  const isSelected = index === selected;
  const attributes = { type: "button", tabindex: isSelected ? 0 : -1, "aria-current": String(isSelected) };
  const capture = data.captures.length > 1 ? [html("small", {}, whereOf(owner))] : [];
  const row = html(
    "tr",
    { class: isSelected ? "selected" : "" },
    html("td", {}, html("button", attributes, owner.id), html("small", {}, owner.name ?? ""), ...capture),
    html("td", {}, html("code", {}, owner.model ?? ""), html("small", {}, landblocksOf(owner).join(" "))),
    html("td", {}, owner.change, html("small", {}, owner.causes.join(", "))),
  );
  row.addEventListener("click", () => moveTo(index));
  return row;
}

/** @param {number} index */
function select(index) {
  selected = Math.max(0, Math.min(matching.length - 1, index));
  const first = selected - (selected % ROWS_ON_A_PAGE);
  const page = matching.slice(first, first + ROWS_ON_A_PAGE);
  rows.replaceChildren(...page.map((owner, n) => rowOf(owner, first + n)));
  const [from, to, all] = [first + 1, first + page.length, matching.length].map((n) => n.toLocaleString("en"));
  byId("count", HTMLElement).textContent = page.length > 0 ? `${from}–${to} of ${all}` : "No owner matches";
  previous.disabled = first === 0;
  next.disabled = first + page.length >= matching.length;
  byId("detail", HTMLElement).replaceChildren(...(page.length > 0 ? detailOf(matching[selected]) : []));
}

/** @param {number} index */
function moveTo(index) {
  select(index);
  rows.children[selected % ROWS_ON_A_PAGE]?.querySelector("button")?.focus();
}

/** @type {(verdict: string) => HTMLElement} */
const badge = (verdict) => html("span", { class: verdict === "clean" ? "verdict clean" : "verdict" }, verdict);

function summarise() {
  const title = data.sides.join(" → ");
  document.title = `floodmark: ${title}`;
  byId("title", HTMLElement).textContent = title;
  byId("headline", HTMLElement).append(data.verdict ? badge(data.verdict) : "", ` ${data.headline}`);
  if (data.captures.length === 0) return;

  /** @type {(captures: Data["captures"]) => HTMLElement} */
  const list = (captures) => {
    const element = html("ul");
    for (const { verdict, line } of captures) {
      element.append(html("li", {}, badge(verdict), ` ${line}`));
    }
    return element;
  };
  const summary = byId("summary", HTMLElement);
  summary.append(html("p", {}, data.summary.join("\n")), list(data.captures.filter(({ isProblem }) => isProblem)));
  if (data.captures.length > 1)
    summary.append(html("details", {}, html("summary", {}, "Every capture"), list(data.captures)));
}

find.addEventListener("input", filter);
previous.addEventListener("click", () => moveTo(selected - (selected % ROWS_ON_A_PAGE) - ROWS_ON_A_PAGE));
next.addEventListener("click", () => moveTo(selected - (selected % ROWS_ON_A_PAGE) + ROWS_ON_A_PAGE));
rows.addEventListener("keydown", (event) => {
  const page = ROWS_ON_A_PAGE;
  const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity }[event.key];
  if (step === undefined) return;
  event.preventDefault();
  moveTo(selected + step);
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === find) return;
  event.preventDefault();
  find.focus();
});
const theme = byId("theme", HTMLSelectElement);
theme.addEventListener("change", () => document.documentElement.setAttribute("data-theme", theme.value));

byId("main", HTMLElement).className = data.verdict === null ? "single" : data.owners.length === 0 ? "empty" : "";
if (data.owners.some(({ captures }) => captures.length > 1)) {
  byId("list", HTMLElement).append(html("small", {}, "A change that several captures share has one row."));
}
summarise();
select(0);
