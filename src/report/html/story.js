// What a scene's pictures show, in sentences, and the key to their marks.

import { data, html, svg } from "./dom.js";
import { apart } from "./geometry.js";
import { isStep, metres, STATUS_WORDS, STATUSES, shiftOf, WHO } from "./model.js";

/** @import { Model } from "./model.js" */

const prose = new Intl.ListFormat("en-GB");

/** What to call a side in a sentence. The command line of an outside engine would drown it.
 * @type {(side: number) => string} */
const sideName = (side) =>
  data.sides[side].length > 48 ? `the ${data.sides.length > 1 ? `side ${WHO[side]}` : "build"}` : data.sides[side];

/** Says a thing of each side for which it is not empty, or once if it is the same for both.
 * @type {(things: string[], say: (thing: string, name: string) => string) => string[]} */
function ofEachSide(things, say) {
  const names =
    data.sides.length > 1 && things[0] === things[1] ? ["both sides"] : data.sides.map((_, side) => sideName(side));
  return names.flatMap((name, side) => (things[side] ? [say(things[side], name)] : []));
}

/** @type {(scene: Scene) => string[]} */
function storyOfStep({ topic, sides, start, parting }) {
  const step = topic === "walk" ? "step" : topic;
  const fates = sides.map(({ outcome }) => {
    const met = outcome?.met && `meets ${prose.format(outcome.met) || "nothing"}`;
    return outcome?.hasFailed ? `${outcome.met?.length ? `${met}, and ` : ""}fails` : (met ?? "");
  });
  const story = ofEachSide(fates, (fate, name) => `Under ${name} the ${step} ${fate}.`);
  if (start && parting) {
    story.push(
      `The paths part ${apart(start, parting) > 0 ? `${metres(apart(start, parting))} from` : "at"} its start.`,
    );
  }
  const [before, after] = sides.map(({ shapes }) => shapes?.[0][0]);
  if (before && after && data.sides.length > 1) {
    const gap = apart(before, after);
    story.push(`The two sides end it ${gap > 0 ? `${metres(gap)} apart` : "at the same place"}.`);
  }
  return story;
}

/** @type {(model: Model) => string} */
export function storyOf({ scene, volumes, missed }) {
  if (isStep(scene)) return storyOfStep(scene).join(" ");
  const story = ofEachSide(
    missed.map((ids) => prose.format(ids)),
    (ids, name) => `Under ${name} its collision geometry reaches ${ids} and is not listed there.`,
  );
  if (story.length > 0) story.push("A mover that is wholly in such a cell never meets it.");
  const shift = shiftOf(volumes);
  if (shift) story.push(`A flood sphere keeps its size, and its centre moves ${metres(apart(...shift))}.`);
  return story.join(" ");
}

/** @type {(route: string | null) => string} */
const floodOf = (route) => (route === "carried" ? "its body in its step's last cell list" : `flood by ${route}`);

/** A key to whatever is in the pictures.
 * @type {(model: Model, pictures: Element) => HTMLElement[]} */
export function legendOf({ scene }, pictures) {
  /** @type {(side: number) => string} */
  const name = (side) => (data.sides.length === 1 ? data.sides[0] : `${WHO[side]}, ${data.sides[side]}`);
  const sided = scene.obstacles?.some(([, , who]) => who !== "both") ? "the mover and obstacles" : "the mover";
  const entries = [
    ...WHO.flatMap((who, side) => [
      [`volume ${who}`, `${name(side)}: ${floodOf(scene.sides[side].route)}`],
      [`walk ${who}`, name(side)],
      [`shape ${who}`, isStep(scene) ? `${sided} ${who}` : `collision geometry ${who} only`],
    ]),
    ["walk approach", "earlier steps"],
    ["shape", "collision geometry"],
    ["shape met", "an obstacle that was met"],
    ["wall", "a building, where the view cuts it"],
    ["wall met", "a building or room that was met, where the view cuts it"],
    ["missed", "geometry in a cell that does not list it"],
    ["bounds", "a part's bounding sphere"],
    ...STATUSES.filter((status) => status !== "other").map((status) => [`cell ${status}`, STATUS_WORDS[status]]),
    ["portal", "a portal, labelled with the cells that it joins"],
  ];
  /** @type {Record<string, string>} */
  const plain = { shape: ".shape:not(.before, .after, .met)", wall: ".wall:not(.met)" };
  const present = entries.filter(([style]) => pictures.querySelector(plain[style] ?? `.${style.replace(" ", ".")}`));
  return present.map(([style, words]) => {
    const d = /^(walk|wall|portal|bounds)/.test(style) ? "M2 8H27" : "M1 1H27V15H1Z";
    return html("li", {}, svg("svg", { "aria-hidden": "true" }, svg("path", { class: style, d })), words);
  });
}
