// One owner: each of its scenes in words and pictures.

import { data, html, svg } from "./dom.js";
import { apart } from "./geometry.js";
import { isStep, modelOf, STATUSES, WHO } from "./model.js";
import { metres, STATUS_WORDS, shiftOf, viewsOf } from "./views.js";

/** @import { Model } from "./model.js" */
/** @import { Camera } from "./views.js" */

const TOPICS = { cells: "Cells", shapes: "Shapes", walk: "Walk", placement: "Placement", tick: "Tick" };

/** @type {(ids: string[]) => string} */
const listed = (ids) => ids.join(", ");

/** @type {(route: string | null) => string} */
const floodOf = (route) => (route === "carried" ? "its body in its step's last cell list" : `flood by ${route}`);

/** What the pictures show, in sentences.
 * @type {(model: Model) => string[]} */
function storyOf({ scene, statuses, volumes, missed }) {
  const story = STATUSES.flatMap((status) => {
    const ids = statuses.filter((cell) => cell.status === status).map((cell) => cell.id);
    const word = status[0].toUpperCase() + status.slice(1);
    return ids.length > 0 && status !== "unlisted" ? [`${word} ${listed(ids)}.`] : [];
  });
  const shift = shiftOf(volumes);
  if (shift) story.push(`A flood sphere keeps its size, and its centre moves ${metres(apart(...shift))}.`);
  const lists = missed.map(listed);
  const names = data.sides.length > 1 && lists[0] === lists[1] ? ["both sides"] : data.sides;
  names.forEach((name, side) => {
    if (!lists[side]) return;
    story.push(
      `Under ${name} its collision geometry reaches ${lists[side]} and is not listed there, ` +
        "so a mover that is wholly in there never meets it.",
    );
  });
  const [before, after] = scene.sides.map(({ shapes }) => shapes?.[0][0]);
  if (isStep(scene) && before && after && data.sides.length > 1) {
    const [step, gap] = [scene.topic === "tick" ? "tick" : "step", apart(before, after)];
    story.push(`The two sides end this ${step} ${gap > 0 ? `${metres(gap)} apart` : "at the same place"}.`);
  }
  return story;
}

/** A key to whatever is in the pictures.
 * @type {(model: Model, pictures: Element) => HTMLElement} */
function legendOf({ scene }, pictures) {
  /** @type {(side: number) => string} */
  const name = (side) => (data.sides.length === 1 ? data.sides[0] : `${WHO[side]}, ${data.sides[side]}`);
  const isWalk = isStep(scene);
  const sided = scene.obstacles?.some(([, , who]) => who !== "both") ? "the mover and obstacles" : "the mover";
  const entries = [
    ...WHO.flatMap((who, side) => [
      [`volume ${who}`, `${name(side)}: ${floodOf(scene.sides[side].route)}`],
      [`walk ${who}`, name(side)],
      [`shape ${who}`, isWalk ? `${sided} ${who}` : `collision geometry ${who} only`],
    ]),
    ["walk approach", `earlier steps${data.verdict === null ? `, ${name(1)}` : ""}`],
    ["shape", "collision geometry"],
    ["missed", "geometry in a cell that does not list it"],
    ["bounds", "a part's bounding sphere"],
    ...STATUSES.filter((status) => status !== "other").map((status) => [`cell ${status}`, STATUS_WORDS[status]]),
    ["portal", "portal"],
  ];
  const present = entries.filter(([style]) =>
    pictures.querySelector(style === "shape" ? ".shape:not(.before, .after)" : `.${style.replace(" ", ".")}`),
  );
  const items = present.map(([style, words]) => {
    const d = /^(walk|portal|bounds)/.test(style) ? "M2 8H27" : "M1 1H27V15H1Z";
    return html("li", {}, svg("svg", { "aria-hidden": "true" }, svg("path", { class: style, d })), words);
  });
  return html("ul", { class: "legend" }, ...items);
}

/** @type {(camera: Camera, draw: () => void, group: string) => HTMLElement} */
function controlsOf(camera, draw, group) {
  const controls = html("fieldset", { "aria-label": "View" });
  for (const who of data.sides.length > 1 ? /** @type {const} */ (["both", ...WHO]) : []) {
    const radio = html("input", { type: "radio", name: group });
    radio.checked = who === camera.shown;
    radio.addEventListener("change", () => {
      camera.shown = who;
      draw();
    });
    controls.append(html("label", {}, radio, who));
  }
  /** @type {[string, number, number][]} */
  const moves = [
    ["Zoom in", 1.5, 0],
    ["Zoom out", 1 / 1.5, 0],
    ["Turn side view", 1, 1],
  ];
  for (const [words, zoom, quarterTurns] of moves) {
    const button = html("button", { type: "button" }, words);
    button.addEventListener("click", () => {
      camera.zoom = Math.min(50, Math.max(0.02, camera.zoom * zoom));
      camera.quarterTurns += quarterTurns;
      draw();
    });
    controls.append(button);
  }
  return controls;
}

/** @type {(scene: Scene, index: number) => HTMLElement} */
function sceneOf(scene, index) {
  const model = modelOf(scene);
  const story = storyOf(model).join(" ");
  /** @type {Camera} */
  const camera = { shown: "both", zoom: 1, quarterTurns: 0 };
  const pictures = html("div", { class: "views" });
  const draw = () => {
    const figures = viewsOf(model, camera).map(({ caption, canvas }) =>
      html("figure", {}, canvas.finish(`${caption}. ${story}`), html("figcaption", {}, caption)),
    );
    pictures.replaceChildren(...figures);
  };
  draw();
  const notes = scene.notes.map((note) => data.notes[note]);
  if (model.undrawn.length > 0) notes.push(`Not drawn, since no world has their outline: ${listed(model.undrawn)}.`);
  const toolbar = html("div", { class: "toolbar" }, html("h3", {}, `${TOPICS[scene.topic]} at ${scene.when}`));
  if (pictures.hasChildNodes()) toolbar.append(controlsOf(camera, draw, `shown-${index}`));
  return html(
    "section",
    { class: "scene" },
    toolbar,
    html("p", { class: "story" }, story),
    pictures,
    legendOf(model, pictures),
    html("p", { class: "notes faint" }, notes.join(" ")),
  );
}

/** @type {(owner: Owner) => string} */
export function whereOf({ captures }) {
  const more = captures.length > 1 ? ` and ${captures.length - 1} more` : "";
  return captures.length > 0 ? `in ${data.captures[captures[0]].name}${more}` : "";
}

/** @type {(owner: Owner) => HTMLElement[]} */
export function detailOf(owner) {
  const facts = [owner.model, whereOf(owner), owner.causes.length > 0 && `cause: ${owner.causes.join(", ")}`];
  return [
    html(
      "div",
      { class: "toolbar" },
      html("h2", {}, `${owner.id} `, html("bdi", {}, owner.name ?? "")),
      html("span", { class: "faint" }, facts.filter(Boolean).join(" · ")),
    ),
    ...owner.scenes.map(sceneOf),
    html("pre", {}, owner.lines.join("\n")),
  ];
}
