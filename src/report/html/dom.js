// Making elements. A string only ever becomes a text node, never markup.

/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/** @type {(tag: string, attributes?: Attributes, ...children: (Node | string)[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} kind
 */
export function byId(id, kind) {
  const element = document.getElementById(id);
  if (element instanceof kind) return element;
  throw new Error(`the page has no #${id}`);
}

/** @type {Data} */
export const data = JSON.parse(byId("data", HTMLScriptElement).text);

/** @type {(count: number) => string} */
export const grouped = (count) => count.toLocaleString("en");

/** The first items, and the rest behind a line that opens.
 * @type {(items: HTMLElement[], most: number, list: (items: HTMLElement[]) => HTMLElement) => HTMLElement[]} */
export function folded(items, most, list) {
  if (items.length <= most + 1) return [list(items)];
  const more = html("summary", {}, `and ${grouped(items.length - most)} more`);
  return [list(items.slice(0, most)), html("details", {}, more, list(items.slice(most)))];
}

/** @type {(tag: "ul" | "div", style: string) => (items: HTMLElement[]) => HTMLElement} */
export const listOf = (tag, style) => (items) => filled(document.createElement(tag), { class: style }, items);

/** Whether the page shows one owner and no table. */
export const isSingle = data.verdict === null && data.owners.length === 1;
