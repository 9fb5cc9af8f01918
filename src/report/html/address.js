// The page's state, which is kept in its address, so that Back, reload and a pasted link all restore it.

import { data, html } from "./dom.js";

/** The filters by name, `find`, and `owner` with its `capture`. An owner's later rows in one capture also have `n`.
 * @typedef {Record<string, string>} State */

/** Browsers refuse an address that changes as fast as a key repeats. */
const SETTLING_MS = 150;
/** @type {{ timer: ReturnType<typeof setTimeout>, address: string } | undefined} */
let pending;

/** @type {(state: State) => string} */
const addressOf = (state) => `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;

/** @type {() => State} */
export const currentState = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** @type {(id?: string, capture?: string) => Owner[]} */
const rowsNamed = (id, capture) =>
  data.owners.filter(
    (owner) =>
      owner.id.toLowerCase() === id?.toLowerCase() &&
      (!capture || owner.captures.some((n) => data.captures[n].name === capture)),
  );

/** @type {(state: State) => Owner | undefined} */
export const ownerOf = ({ owner, capture, n }) => rowsNamed(owner, capture)[Number(n || 1) - 1];

/** @type {(owner?: Owner) => State} */
export function stateOf(owner) {
  if (!owner) return { owner: "", capture: "", n: "" };
  const capture = data.captures[owner.captures[0]].name;
  const n = rowsNamed(owner.id, capture).indexOf(owner) + 1;
  return { owner: owner.id, capture, n: n > 1 ? String(n) : "" };
}

function settle() {
  clearTimeout(pending?.timer);
  if (pending) history.replaceState(null, "", pending.address);
  pending = undefined;
}

/** Makes a state an entry of the history, or has it amend the latest one.
 * @type {(state: State, isNewEntry: boolean) => void} */
export function remember(state, isNewEntry) {
  const address = addressOf(state);
  if (isNewEntry) {
    settle();
    if (address !== location.hash) history.pushState(null, "", address);
    return;
  }
  clearTimeout(pending?.timer);
  pending = { timer: setTimeout(settle, SETTLING_MS), address };
}

/** A link to a state. It can be copied or opened in another tab, and a plain click is a `follow` event.
 * @type {(state: State, ...children: (Node | string)[]) => HTMLElement} */
export function linkTo(state, ...children) {
  const link = html("a", { href: addressOf(state) }, ...children);
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    document.dispatchEvent(new CustomEvent("follow", { detail: state }));
  });
  return link;
}

addEventListener("popstate", () => {
  clearTimeout(pending?.timer);
  pending = undefined;
});
