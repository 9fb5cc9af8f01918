// Which owners a state lets through, and how many each choice in a menu would.

import { data } from "./dom.js";

/** @import { State } from "./address.js" */
/** @typedef {{ key: string, label: string, titles: Map<string, string>, values: Map<Owner, string[]> }} Menu */

const LABELS = {
  direction: "Direction",
  breach: "Contract",
  cause: "Cause",
  group: "Group",
  effect: "Effect",
  kind: "Kind",
};
/** Letters that Unicode does not take apart, as a keyboard without them spells them.
 * @type {Record<string, string>} */
const SPELLINGS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d" };

/** The items of the lead that an owner belongs to, the most telling first.
 * @type {(owner: Owner, filter: Filter) => Item[]} */
export function itemsOf({ tags }, filter) {
  const items = data.sections.find((section) => section.filter === filter)?.items ?? [];
  return (tags[filter] ?? [])
    .filter((value) => !["any", "felt"].includes(value))
    .flatMap((value) => items.find((item) => item.value === value) ?? []);
}

/** @type {(owner: Owner) => string[]} */
export const capturesOf = ({ captures }) => captures.map((n) => data.captures[n].name);

/** Those that list it on either side, and those that its geometry reaches.
 * @type {(owner: Owner) => string[]} */
const cellIdsOf = ({ scenes }) =>
  scenes.flatMap(({ sides }) =>
    sides.flatMap(({ cells, reached }) => [...(cells === null ? [] : data.sets[cells]), ...data.sets[reached]]),
  );

/** @type {(owner: Owner) => string[]} */
export function landblocksOf(owner) {
  const ids = [...(owner.id.includes("#") ? [owner.id] : []), ...owner.scenes.flatMap(({ home }) => home ?? [])];
  return [...new Set([...ids, ...cellIdsOf(owner)].map((id) => id.slice(0, 6)))];
}

/** Without `items`, the choices are the values themselves.
 * @type {(key: string, label: string, valuesOf: (owner: Owner) => string[], items?: Item[]) => Menu} */
function menuOf(key, label, valuesOf, items) {
  /** @type {(values: string[]) => string[]} */
  const known = (values) => (values.length > 0 || items ? [...new Set(values)] : ["not known"]);
  const values = new Map(data.owners.map((owner) => [owner, known(valuesOf(owner))]));
  const choices =
    items?.filter(({ value }) => value) ??
    [...new Set([...values.values()].flat())].sort().map((value) => ({ value, title: value }));
  return { key, label, values, titles: new Map(choices.map(({ value, title }) => [value, title])) };
}

export const MENUS = [
  ...data.sections.map(({ filter, items }) => menuOf(filter, LABELS[filter], ({ tags }) => tags[filter] ?? [], items)),
  menuOf("setup", "Setup", ({ model }) => (model ? [model] : [])),
  menuOf("landblock", "Landblock", landblocksOf),
  ...(data.captures.length > 1 ? [menuOf("in", "Capture", capturesOf)] : []),
].filter(({ titles }) => titles.size > 0);

/** Without case, accents, apostrophes or quotes, and with one kind of dash.
 * @type {(text: string) => string} */
const simplified = (text) =>
  text
    .replace(/['"`´ʼ‘’“”]/g, "")
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(/\p{Pd}/gu, "-")
    .replace(/[^ -~]/g, (letter) => SPELLINGS[letter] ?? letter);

/** @type {Map<Owner, string>} */
const searchTexts = new Map();

/** @type {(owner: Owner) => string} */
function searchTextOf(owner) {
  const { id, name, model, headline, aliases = [] } = owner;
  const titles = () => data.sections.flatMap(({ filter }) => itemsOf(owner, filter).map(({ title }) => title));
  const met = () => owner.scenes.flatMap(({ sides }) => sides.flatMap((side) => side.outcome?.met ?? []));
  const parts = () => [
    id,
    name,
    model,
    headline,
    owner.case,
    aliases,
    capturesOf(owner),
    titles(),
    met(),
    [...new Set(cellIdsOf(owner))],
  ];
  const text = searchTexts.get(owner) ?? simplified(parts().flat().join("\n"));
  searchTexts.set(owner, text);
  return text;
}

/** @type {(state: State) => boolean} */
export const isFiltered = (state) => Boolean(state.find) || MENUS.some(({ key }) => state[key]);

/** The owners that pass, and for each menu how many would with each of its choices.
 * @type {(state: State) => { matching: Owner[], counts: Map<string, number>[] }} */
export function sift(state) {
  const words = simplified(state.find ?? "")
    .split(/\s+/)
    .filter(Boolean);
  const found = data.owners.filter((owner) => words.every((word) => searchTextOf(owner).includes(word)));
  /** @type {(menus: Menu[]) => Owner[]} */
  const passing = (menus) =>
    found.filter((owner) => menus.every(({ key, values }) => !state[key] || values.get(owner)?.includes(state[key])));
  const counts = MENUS.map((menu) => {
    const owners = passing(MENUS.filter((other) => other !== menu));
    const counts = new Map([["", owners.length]]);
    for (const value of owners.flatMap((owner) => menu.values.get(owner) ?? []))
      counts.set(value, (counts.get(value) ?? 0) + 1);
    return counts;
  });
  return { matching: passing(MENUS), counts };
}
