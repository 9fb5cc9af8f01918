// The pictures of one scene on the page, and the pointer, wheel and keys that move them.

import { data, html } from "./dom.js";
import { holds } from "./geometry.js";
import { WHO } from "./model.js";
import { viewCount, viewsOf } from "./views.js";

/** @import { Model } from "./model.js" */
/** @import { Camera, View } from "./views.js" */

const ZOOM_STEP = 1.5;
const ZOOM_LIMITS = [0.02, 200];
/** Pixels by which an arrow key moves a picture. */
const PAN_STEP = 40;

/** @type {() => Omit<Camera, "shown">} */
const atRest = () => ({
  zoom: 1,
  quarterTurns: 0,
  pans: [
    [0, 0],
    [0, 0],
  ],
  cell: null,
});

export class Pictures {
  element = html("div", { class: "views" });
  /** @type {Camera} */
  camera = { shown: "both", ...atRest() };
  /** @type {View[]} */
  #views = [];
  #figures;
  #model;
  #description;

  /**
   * @param {Model} model
   * @param {string} description for those who cannot see it
   */
  constructor(model, description) {
    this.#model = model;
    this.#description = description;
    this.#figures = Array.from({ length: viewCount(model) }, (_, view) => {
      const [frame, caption] = [html("div", { class: "frame", tabindex: 0 }), html("figcaption")];
      this.#listen(frame, view);
      this.element.append(html("figure", {}, frame, caption));
      return { frame, caption };
    });
  }

  /** The element has to be in the document, since its width decides what fits. */
  draw() {
    const width = Math.max(200, this.#figures[0]?.frame.clientWidth ?? 0);
    /** @type {Vec2} */
    const size = [width, Math.round(Math.min(480, Math.max(340, 0.85 * width)))];
    this.#views = this.#figures.length > 0 ? viewsOf(this.#model, this.camera, size) : [];
    this.#views.forEach(({ caption, canvas }, view) => {
      this.#figures[view].frame.replaceChildren(canvas.finish(`${caption}. ${this.#description}`));
      this.#figures[view].caption.textContent = caption;
    });
    this.element.dispatchEvent(new Event("drawn"));
  }

  /** Shows a cell whole, or with none, goes back to how it began.
   * @param {string | null} cell */
  reset(cell = null) {
    Object.assign(this.camera, atRest(), { cell });
    this.draw();
  }

  /** @param {string} group a name for its radio buttons */
  controls(group) {
    const controls = html("fieldset", { "aria-label": "View" });
    for (const who of data.sides.length > 1 ? /** @type {const} */ (["both", ...WHO]) : []) {
      const radio = html("input", { type: "radio", name: group, autocomplete: "off" });
      radio.checked = who === this.camera.shown;
      radio.addEventListener("change", () => {
        this.camera.shown = who;
        this.draw();
      });
      controls.append(html("label", {}, radio, who));
    }
    const actions = {
      "Zoom in": () => this.#zoom(ZOOM_STEP),
      "Zoom out": () => this.#zoom(1 / ZOOM_STEP),
      "Turn side view": () => this.#turn(),
      Reset: () => this.reset(),
    };
    for (const [words, action] of Object.entries(actions)) {
      const button = html("button", { type: "button" }, words);
      button.addEventListener("click", action);
      controls.append(button);
    }
    return controls;
  }

  #turn() {
    this.camera.quarterTurns += 1;
    this.camera.pans[1] = [0, 0];
    this.draw();
  }

  /** @type {(view: number, pixels: Vec2) => void} */
  #shift(view, [right, down]) {
    const [[x, y], { scale }] = [this.camera.pans[view], this.#views[view].canvas];
    this.camera.pans[view] = [x - right / scale, y + down / scale];
  }

  /** In each view one pixel stays put: the pointer's, else the one that matters if it is in view, else the middle.
   * @type {(factor: number, pointer?: { view: number, at: Vec2 }) => void} */
  #zoom(factor, pointer) {
    const zoom = Math.min(ZOOM_LIMITS[1], Math.max(ZOOM_LIMITS[0], this.camera.zoom * factor));
    const share = 1 - this.camera.zoom / zoom;
    this.#views.forEach(({ canvas: { frame, size }, anchor }, view) => {
      const [x, y] = view === pointer?.view ? pointer.at : anchor;
      if (holds(frame, [x, y])) this.#shift(view, [(size[0] / 2 - x) * share, (size[1] / 2 - y) * share]);
    });
    this.camera.zoom = zoom;
    this.draw();
  }

  /** @type {(view: number, pixels: Vec2) => void} */
  #pan(view, pixels) {
    this.#shift(view, pixels);
    this.draw();
  }

  /** @type {(frame: HTMLElement, view: number) => void} */
  #listen(frame, view) {
    /** @type {Vec2} */
    let last = [0, 0];
    frame.addEventListener("pointerdown", (event) => {
      if (event.button === 0) frame.setPointerCapture(event.pointerId);
      last = [event.clientX, event.clientY];
    });
    frame.addEventListener("pointermove", (event) => {
      if (!frame.hasPointerCapture(event.pointerId)) return;
      this.#pan(view, [event.clientX - last[0], event.clientY - last[1]]);
      last = [event.clientX, event.clientY];
    });
    frame.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        const { left, top } = frame.getBoundingClientRect();
        // Some browsers count lines, three to a notch.
        const notches = event.deltaY / (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 100 : 3);
        this.#zoom(1.25 ** -notches, {
          view,
          at: [event.clientX - left - frame.clientLeft, event.clientY - top - frame.clientTop],
        });
      },
      { passive: false },
    );
    frame.addEventListener("dblclick", () => this.reset());
    /** @type {Record<string, () => void>} */
    const keys = {
      ArrowLeft: () => this.#pan(view, [PAN_STEP, 0]),
      ArrowRight: () => this.#pan(view, [-PAN_STEP, 0]),
      ArrowUp: () => this.#pan(view, [0, PAN_STEP]),
      ArrowDown: () => this.#pan(view, [0, -PAN_STEP]),
      "+": () => this.#zoom(ZOOM_STEP),
      "=": () => this.#zoom(ZOOM_STEP),
      "-": () => this.#zoom(1 / ZOOM_STEP),
      0: () => this.reset(),
    };
    frame.addEventListener("keydown", (event) => {
      if (!(event.key in keys) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      keys[event.key]();
    });
  }
}
