// One view: it projects the scene to the page, and keeps labels clear of each other.

import { svg } from "./dom.js";
import { around, between, clipped, extent, gap, holds, hull, middle, nearest, rectangle, wound } from "./geometry.js";
import { METRE } from "./model.js";

/** @import { Body } from "./model.js" */
/** @typedef {[Vec2, Vec2]} Area */

const LETTER = 7.3;
const LINE = 14;
/** Pixels between the places that are tried for a label with a line. */
const STRIDE = 8;
/** How much farther such a label goes to keep off a shape. */
const DETOUR = 70;

/** @type {(a: Area, b: Area) => boolean} */
const overlap = (a, b) => [0, 1].every((axis) => a[0][axis] < b[1][axis] && b[0][axis] < a[1][axis]);

/** @type {(centre: Vec2, lines: string[]) => Area} */
function areaOf([x, y], lines) {
  const across = (Math.max(...lines.map((line) => line.length)) * LETTER) / 2 + 3;
  const down = (lines.length * LINE) / 2 + 1;
  return [
    [x - across, y - down],
    [x + across, y + down],
  ];
}

export class Canvas {
  #drawing = svg("g");
  #labels = svg("g");
  /** @type {Area[]} */
  #taken = [];
  /** Where a label goes only for want of another place.
   * @type {Area[]} */
  #busy = [];

  /**
   * @param {(point: Vec3) => Vec2} project to millimetres right and up
   * @param {Vec2} centre what is in the middle, as projected
   * @param {number} scale pixels for each millimetre
   * @param {Vec2} size the pixels that it has on the page, so that text keeps its size in any window
   */
  constructor(project, centre, scale, size) {
    this.size = size;
    this.frame = rectangle([[0, 0], size]);
    this.scale = scale;
    /** @type {(point: Vec3) => Vec2} */
    this.at = (point) => {
      const [right, up] = project(point);
      return [size[0] / 2 + (right - centre[0]) * scale, size[1] / 2 - (up - centre[1]) * scale];
    };
    this.#scaleBar();
  }

  /** @type {(runs: Vec2[][], style: string, isClosed?: boolean, tooltip?: string) => void} */
  path(runs, style, isClosed = true, tooltip = "") {
    const text = runs
      .filter((run) => run.length > 0)
      .map((run) => {
        const points = run.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`);
        return `M${points.join("L")}${isClosed ? "Z" : ""}`;
      });
    const title = tooltip ? [svg("title", {}, tooltip)] : [];
    if (text.length > 0) this.#drawing.append(svg("path", { class: style, d: text.join("") }, ...title));
  }

  /** @type {(centre: Vec2, radius: number, style: string) => void} */
  circle([cx, cy], radius, style) {
    this.#drawing.append(svg("circle", { class: style, cx, cy, r: Math.abs(radius) }));
  }

  /** @type {(body: Body, style: string) => void} */
  body(body, style) {
    if (body.kind === "sphere") this.circle(this.at(body.centre), body.radius * this.scale, style);
    else this.path(this.polygons(body), style);
    if (style.startsWith("shape")) this.avoid(this.area([body]));
  }

  /** @param {Area} area */
  avoid(area) {
    this.#busy.push(area);
  }

  /** As much of a line or a convex outline as is in view.
   * @type {(outline: Vec2[]) => Vec2[]} */
  visible(outline) {
    return clipped(outline, this.frame);
  }

  /** A body as convex polygons on the page.
   * @type {(body: Body) => Vec2[][]} */
  polygons(body) {
    if (body.kind === "mesh") return body.polygons.map((face) => wound(face.map(this.at)));
    if (body.kind !== "sphere") return [hull(body.points.map(this.at))];
    const [[x, y], radius] = [this.at(body.centre), body.radius * this.scale];
    const angles = Array.from({ length: 48 }, (_, n) => (Math.PI * n) / 24);
    return [angles.map((angle) => [x + radius * Math.cos(angle), y + radius * Math.sin(angle)])];
  }

  /** Around as much of them as is in view, or out of view if none is.
   * @type {(bodies: Body[]) => Area} */
  area(bodies) {
    const points = bodies.flatMap((body) => this.polygons(body)).flatMap((polygon) => this.visible(polygon));
    return extent(points.length > 0 ? points : [[-1, -1]]);
  }

  /** A label beside an area, on the first of the sides that has room: 0 above, 1 right, 2 below, 3 left.
   * @type {(area: Area, lines: string[], style: string, sides?: number[]) => void} */
  labelBeside([least, most], lines, style, sides = [1, 3, 0, 2]) {
    if (!overlap([least, most], [[0, 0], this.size])) return;
    const [[x, y], [, [across, down]]] = [between(least, most, 0.5), areaOf([0, 0], lines)];
    /** @type {Vec2[]} */
    const places = [
      [x, least[1] - down - 4],
      [most[0] + across + 4, y],
      [x, most[1] + down + 4],
      [least[0] - across - 4, y],
    ];
    const fits = sides.map((side) => places[side]).filter((place) => this.#isFree(areaOf(place, lines)));
    const best = fits.find((place) => this.#isQuiet(areaOf(place, lines))) ?? fits[0];
    if (best) this.#write(best, lines, style);
    else this.labelPointing([x, y], lines, style);
  }

  /** A label in the nearest place that has room, with a line to its point.
   * @type {(point: Vec2, lines: string[], style: string) => void} */
  labelPointing(point, lines, style) {
    if (!overlap(around(point, 1), [[0, 0], this.size])) return;
    let [best, least] = [point, Infinity];
    for (let x = STRIDE / 2; x < this.size[0]; x += STRIDE) {
      for (let y = STRIDE / 2; y < this.size[1]; y += STRIDE) {
        if (gap([x, y], point) >= least) continue;
        const area = areaOf([x, y], lines);
        const cost = gap([x, y], point) + (this.#isQuiet(area) ? 0 : DETOUR);
        if (cost < least && !overlap(area, around(point, 9)) && this.#isFree(area)) [best, least] = [[x, y], cost];
      }
    }
    if (least === Infinity) return;
    this.path([[point, nearest(rectangle(areaOf(best, lines)), point)]], `leader of-${style}`, false);
    this.#taken.push(around(point, 2));
    this.#write(best, lines, style);
  }

  /** A label within a convex outline. One that matters stands outside it if it must.
   * @type {(outline: Vec2[], lines: string[], style: string, matters: boolean) => void} */
  labelWithin(outline, lines, style, matters) {
    const visible = hull(this.visible(outline));
    if (visible.length < 3) return;
    const [[least, most], [, [across, down]]] = [extent(visible), areaOf([0, 0], lines)];
    /** @type {(from: number, to: number) => number[]} */
    const steps = (from, to) => Array.from({ length: 9 }, (_, n) => from + ((to - from) * n) / 8);
    const places = steps(least[1] + down + 4, most[1] - down - 4).flatMap((y) =>
      steps(least[0] + across + 4, most[0] - across - 4).map((x) => /** @type {Vec2} */ ([x, y])),
    );
    const fits = places.filter((place) => {
      const area = areaOf(place, lines);
      return this.#isFree(area) && rectangle(area).every((corner) => holds(visible, corner));
    });
    const best = fits.find((place) => this.#isQuiet(areaOf(place, lines))) ?? fits[0];
    if (best) this.#write(best, lines, style);
    else if (matters) this.labelPointing(nearest(visible, middle(visible)), lines, style);
  }

  /** @param {string} description */
  finish(description) {
    const attributes = { viewBox: `0 0 ${this.size.join(" ")}`, role: "img", "aria-label": description };
    return svg("svg", attributes, this.#drawing, this.#labels);
  }

  /** @param {Area} area */
  #isFree(area) {
    return (
      [0, 1].every((axis) => area[0][axis] >= 0 && area[1][axis] <= this.size[axis]) &&
      !this.#taken.some((other) => overlap(area, other))
    );
  }

  /** @param {Area} area */
  #isQuiet(area) {
    return !this.#busy.some((other) => overlap(area, other));
  }

  /** @type {(centre: Vec2, lines: string[], style: string) => void} */
  #write(centre, lines, style) {
    const area = areaOf(centre, lines);
    this.#taken.push(area);
    lines.forEach((line, n) => {
      this.#labels.append(svg("text", { class: style, x: centre[0], y: area[0][1] + LINE * (n + 1) - 2 }, line));
    });
  }

  #scaleBar() {
    const most = 110 / this.scale;
    const power = 10 ** Math.floor(Math.log10(most));
    const length = power * ([5, 2].find((factor) => factor * power <= most) ?? 1);
    const [pixels, y] = [length * this.scale, this.size[1] - 14];
    this.#labels.append(svg("path", { class: "mark scale", d: `M12 ${y}v4h${pixels}v-4` }));
    this.#write([12 + pixels / 2, y - 6], [`${length / METRE} m`], "scale");
    this.#taken.push([
      [0, y - 14],
      [pixels + 16, this.size[1]],
    ]);
  }
}
