// What stands above the table: the verdict, why things changed, and which owners to look at first.

import { linkTo, stateOf } from "./address.js";
import { byId, data, folded, grouped, html, isSingle, listOf } from "./dom.js";
import { capturesOf, itemsOf } from "./filters.js";

const HEADINGS = {
  direction: "Score",
  breach: "Contract",
  cause: "Causes",
  group: "Suspected faults",
  effect: "What it does to a mover",
  kind: "Findings",
};
/** How many items a section shows before the rest have to be opened. */
const MOST_ITEMS = { direction: 4, breach: 6, cause: 5, group: 3, effect: 12, kind: 12 };
const MOST_WORST = 5;
const MOST_ALIKE = 3;
const MOST_PROBLEMS = 5;

/** @type {(verdict: string | null) => HTMLElement | string} */
const badge = (verdict) =>
  verdict ? html("span", { class: verdict === "clean" ? "verdict clean" : "verdict" }, verdict) : "";

/** @type {(filter: Filter, item: Item) => HTMLElement} */
function itemOf(filter, { value, title, count, tone, sentences, example }) {
  const name = html("span", { class: tone }, title);
  const item = html(
    "li",
    {},
    value ? linkTo({ [filter]: value }, name) : name,
    " ",
    html("span", { class: "count" }, count),
  );
  for (const [label, text] of sentences) {
    item.append(label ? html("p", {}, html("span", { class: "faint" }, `${label}: `), text) : html("p", {}, text));
  }
  if (example) {
    const link = linkTo({ [filter]: value, ...stateOf(data.owners[example[0]]) }, example[1]);
    item.append(html("p", { class: "example" }, html("span", { class: "faint" }, "Shortest: "), link));
  }
  return item;
}

/** @type {(section: Section) => HTMLElement} */
function sectionOf({ filter, sentence, items }) {
  const list = folded(
    items.map((item) => itemOf(filter, item)),
    MOST_ITEMS[filter],
    listOf("ul", "items"),
  );
  return html("section", { id: `lead-${filter}` }, html("h2", {}, HEADINGS[filter]), html("p", {}, sentence), ...list);
}

/** The first rows of the table, as far as they matter. Many that are alike take one line.
 * @type {() => HTMLElement[]} */
function worstOwners() {
  const matters = data.owners.filter(
    ({ tags }) => tags.effect?.includes("felt") || tags.breach || tags.direction?.includes("broken"),
  );
  const kinds = [...Map.groupBy(matters, ({ name, model, tags }) => JSON.stringify([name, model, tags])).values()];
  const lines = kinds.flatMap((alike) => (alike.length > MOST_ALIKE ? [alike] : alike.map((owner) => [owner])));
  const items = lines.slice(0, MOST_WORST).map(([owner, ...others]) => {
    const [{ id, name, model }, [matter]] = [owner, [...itemsOf(owner, "breach"), ...itemsOf(owner, "effect")]];
    const title = name ?? (model ? `${model.startsWith("0x01") ? "GfxObj" : "Setup"} ${model}` : "No model");
    const more = others.length > 0 ? `, and ${grouped(others.length)} like it` : "";
    const where = html("small", {}, ` ${id} in `, html("bdi", {}, capturesOf(owner)[0]), more);
    return html(
      "li",
      {},
      linkTo(stateOf(owner), html("bdi", { class: "name" }, title)),
      where,
      html("p", { class: matter.tone }, matter.title),
    );
  });
  if (items.length === 0) return [];
  return [html("section", { id: "lead-worst" }, html("h2", {}, "Look at these first"), listOf("ul", "items")(items))];
}

/** @type {(captures: Data["captures"]) => HTMLElement[]} */
const captureLines = (captures) => captures.map(({ verdict, line }) => html("li", {}, badge(verdict), ` ${line}`));

export function showLead() {
  const title = data.sides.join(" → ");
  document.title = `floodmark: ${title}`;
  byId("title", HTMLElement).textContent = title;
  byId("headline", HTMLElement).append(badge(data.verdict), ` ${data.headline}`);
  if (isSingle) return;

  const errors = data.errors.map((error) => html("li", {}, badge("error"), ` ${error}`));
  const problems = [...errors, ...captureLines(data.captures.filter(({ isProblem }) => isProblem))];
  /** @type {(filters: Filter[]) => HTMLElement[]} */
  const sections = (filters) => data.sections.filter(({ filter }) => filters.includes(filter)).map(sectionOf);
  const reasons = [sections(["cause", "kind"]), sections(["group"])].map(listOf("div", "column reasons"));
  const [effects, worst] = [sections(["effect"]), worstOwners()];
  // Beside two columns of reasons there is room for only one more.
  const owners = reasons.every((column) => column.hasChildNodes()) ? [[...effects, ...worst]] : [effects, worst];
  const columns = [...reasons, ...owners.map(listOf("div", "column"))].filter((column) => column.hasChildNodes());
  const summary = html(
    "section",
    { id: "summary", "aria-label": "What the verdict rests on" },
    listOf("div", "basis")(data.summary.map((line) => html("p", {}, line))),
  );
  if (data.captures.length > 1) {
    summary.append(
      html("details", {}, html("summary", {}, "Every capture"), listOf("ul", "lines")(captureLines(data.captures))),
    );
  }
  if (data.owners.some(({ captures, tags }) => tags.effect && captures.length > 1)) {
    summary.prepend(html("p", { class: "faint" }, "These figures count an owner once for each capture:"));
  }
  if (data.leftOut) summary.prepend(html("p", { class: "felt" }, data.leftOut));
  byId("lead", HTMLElement).append(
    html(
      "div",
      { id: "problems" },
      ...(problems.length > 0 ? folded(problems, MOST_PROBLEMS, listOf("ul", "lines")) : []),
    ),
    ...sections(["direction", "breach"]).map((section) => html("div", { class: "column" }, section)),
    listOf("div", "columns")(columns),
    summary,
  );
}
