// One owner: what is the matter with it, and each of its scenes in words and pictures.

import { linkTo, stateOf } from "./address.js";
import { Pictures } from "./camera.js";
import { byId, data, folded, html, isSingle, listOf } from "./dom.js";
import { capturesOf, itemsOf } from "./filters.js";
import { modelOf, STATUS_WORDS, STATUSES } from "./model.js";
import { legendOf, storyOf } from "./story.js";

/** @import { Model } from "./model.js" */

const TOPICS = { cells: "Cells", shapes: "Shapes", walk: "Walk", placement: "Placement", tick: "Tick" };
const MOST_CELLS = 24;
const MOST_CAPTURES = 4;

const detail = byId("detail", HTMLElement);
/** @type {Pictures[]} */
let shownPictures = [];
let drawnWidth = 0;

/** Every marked cell, as a button that brings it into view.
 * @type {(model: Model, pictures: Pictures) => HTMLElement[]} */
function cellButtonsOf({ statuses, undrawn, missed }, pictures) {
  const cells = statuses.toSorted((a, b) => STATUSES.indexOf(b.status) - STATUSES.indexOf(a.status));
  const buttons = cells.map(({ id, status }) => {
    const button = html(
      "button",
      { type: "button", class: status, title: "Show this cell" },
      `${id} ${STATUS_WORDS[status]}`,
      status !== "unlisted" && missed.flat().includes(id) ? html("span", { class: "hazard" }, ", reached") : "",
    );
    button.disabled = undrawn.includes(id);
    button.addEventListener("click", () => pictures.reset(pictures.camera.cell === id ? null : id));
    pictures.element.addEventListener("drawn", () =>
      button.setAttribute("aria-pressed", String(pictures.camera.cell === id)),
    );
    return button;
  });
  return buttons.length > 0 ? folded(buttons, MOST_CELLS, listOf("div", "cells")) : [];
}

/** @type {(scene: Scene, index: number) => HTMLElement} */
function sceneOf(scene, index) {
  const model = modelOf(scene);
  const story = storyOf(model);
  const [pictures, legend] = [new Pictures(model, story), html("ul", { class: "legend" })];
  shownPictures.push(pictures);
  pictures.element.addEventListener("drawn", () => legend.replaceChildren(...legendOf(model, pictures.element)));
  const notes = scene.notes.map((note) => data.notes[note]);
  if (!pictures.element.hasChildNodes()) notes.unshift("It has no known place then, so there is nothing to draw.");
  if (model.undrawn.length > 0) notes.push(`Not drawn, since no world has their outline: ${model.undrawn.join(", ")}.`);
  const toolbar = html("div", { class: "toolbar" }, html("h3", {}, `${TOPICS[scene.topic]} at ${scene.when}`));
  if (pictures.element.hasChildNodes()) {
    toolbar.append(html("small", {}, "Drag to pan, wheel to zoom"), pictures.controls(`shown-${index}`));
  }
  return html(
    "section",
    { class: "scene" },
    toolbar,
    html("p", { class: "story" }, story),
    pictures.element,
    ...cellButtonsOf(model, pictures),
    legend,
    html("p", { class: "notes faint" }, notes.join(" ")),
  );
}

/** Each item of the lead that it belongs to, as a link to the others that do, and its captures.
 * @type {(owner: Owner) => HTMLElement} */
function factsOf(owner) {
  const facts = html("dl", { class: "facts" });
  /** @type {(label: string, ...content: (Node | string)[]) => void} */
  const add = (label, ...content) => facts.append(html("dt", {}, label), html("dd", {}, ...content));
  /** @type {[Filter, string][]} */
  const labels = [
    ["breach", "Breaks"],
    ["direction", "Direction"],
    ["kind", "Kind"],
    ["effect", "Effect"],
    ["cause", "Cause"],
    ["group", "Group"],
  ];
  for (const [filter, label] of labels) {
    for (const { value, title, tone, sentences } of itemsOf(owner, filter)) {
      const link = linkTo({ [filter]: value, ...stateOf(owner) }, html("span", { class: tone }, title));
      const said = sentences
        .filter(([label]) => label !== "Evidence")
        .map(([label, text]) => (label ? `${label}: ${text}` : text));
      add(label, link, " ", html("span", { class: "faint" }, said.join(" ")));
    }
    if (filter === "breach" && owner.details) add("Because", owner.details.join("; "));
  }
  if (owner.case) add("Case", html("bdi", {}, owner.case));
  const names = capturesOf(owner).map((name) => html("li", {}, html("bdi", {}, name)));
  if (!isSingle) add(names.length > 1 ? "Captures" : "Capture", ...folded(names, MOST_CAPTURES, listOf("ul", "names")));
  return facts;
}

/** @type {(owner: Owner) => HTMLElement[]} */
function textOf({ lines, wholeLines, scenes }) {
  if (lines.length + scenes.length === 0)
    return [html("p", {}, "Both sides have it alike, so there is no change to draw.")];
  const text = html("pre", {}, lines.join("\n"));
  if (!wholeLines) return [text];
  const whole = html("input", { type: "checkbox", autocomplete: "off" });
  whole.addEventListener("change", () => text.replaceChildren((whole.checked ? wholeLines : lines).join("\n")));
  return [html("label", {}, whole, " Show every list in full"), text];
}

function drawPictures() {
  drawnWidth = detail.clientWidth;
  for (const pictures of shownPictures) pictures.draw();
}

/** @param {Owner} [owner] */
export function showDetail(owner) {
  shownPictures = [];
  detail.replaceChildren();
  if (!owner) return;
  const { id, name, model, headline, tags, scenes } = owner;
  const title = html("h2", {}, `${id} `, html("bdi", { class: "name" }, name ?? ""));
  detail.append(
    html("div", { class: "toolbar" }, title, html("code", { class: "faint" }, model ?? "")),
    html("p", { class: "story" }, tags.effect ? "" : headline),
    factsOf(owner),
    ...scenes.map(sceneOf),
    ...textOf(owner),
  );
  drawPictures();
}

addEventListener("resize", () => detail.clientWidth === drawnWidth || drawPictures());
