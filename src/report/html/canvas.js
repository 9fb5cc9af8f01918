// One view: it projects the scene to the page, and keeps labels clear of each other.

import { svg } from "./dom.js";
import { between, clipped, extent, holds, hull, middle, rectangle, wound } from "./geometry.js";
import { METRE } from "./model.js";

/** @import { Body } from "./model.js" */
/** @typedef {[Vec2, Vec2]} Area */

export const WIDTH = 520;
export const HEIGHT = 480;
const FRAME = rectangle([
  [0, 0],
  [WIDTH, HEIGHT],
]);
const LETTER = 7.3;
const LINE = 14;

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
   */
  constructor(project, centre, scale) {
    this.scale = scale;
    /** @type {(point: Vec3) => Vec2} */
    this.at = (point) => {
      const [right, up] = project(point);
      return [WIDTH / 2 + (right - centre[0]) * scale, HEIGHT / 2 - (up - centre[1]) * scale];
    };
    this.#scaleBar();
  }

  /** @type {(runs: Vec2[][], style: string, isClosed?: boolean) => void} */
  path(runs, style, isClosed = true) {
    const text = runs
      .filter((run) => run.length > 0)
      .map((run) => {
        const points = run.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`);
        return `M${points.join("L")}${isClosed ? "Z" : ""}`;
      });
    if (text.length > 0) this.#drawing.append(svg("path", { class: style, d: text.join("") }));
  }

  /** @type {(centre: Vec2, radius: number, style: string) => void} */
  circle([cx, cy], radius, style) {
    this.#drawing.append(svg("circle", { class: style, cx, cy, r: Math.abs(radius) }));
  }

  /** @type {(body: Body, style: string) => void} */
  body(body, style) {
    if (body.kind === "sphere") this.circle(this.at(body.centre), body.radius * this.scale, style);
    else this.path(this.polygons(body), style);
    if (style.startsWith("shape")) this.#busy.push(this.area([body]));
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

  /** Around as much of them as is in view.
   * @type {(bodies: Body[]) => Area} */
  area(bodies) {
    return extent(bodies.flatMap((body) => this.polygons(body)).flatMap((polygon) => clipped(polygon, FRAME)));
  }

  /** A label beside an area, on the first of the sides that has room: 0 above, 1 right, 2 below, 3 left.
   * @type {(area: Area, lines: string[], style: string, sides?: number[]) => void} */
  labelBeside([least, most], lines, style, sides = [1, 3, 0, 2]) {
    if (!overlap([least, most], extent(FRAME))) return;
    const [[x, y], [, [across, down]]] = [between(least, most, 0.5), areaOf([0, 0], lines)];
    const places = [4, 20, 36].flatMap((away) => {
      /** @type {Vec2[]} */
      const around = [
        [x, least[1] - down - away],
        [most[0] + across + away, y],
        [x, most[1] + down + away],
        [least[0] - across - away, y],
      ];
      return sides.map((side) => around[side]);
    });
    const fits = places.filter((place) => this.#isFree(areaOf(place, lines)));
    const best = fits.slice(0, sides.length).find((place) => this.#isQuiet(areaOf(place, lines))) ?? fits[0];
    if (best) this.#write(best, lines, style);
  }

  /** A label within a convex outline. One that matters may overhang it.
   * @type {(outline: Vec2[], lines: string[], style: string, matters: boolean) => void} */
  labelWithin(outline, lines, style, matters) {
    const visible = hull(clipped(outline, FRAME));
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
    const centre = middle(visible);
    if (best) this.#write(best, lines, style);
    else if (matters && this.#isFree(areaOf(centre, lines))) this.#write(centre, lines, style);
    else if (matters) this.labelBeside([centre, centre], lines, style, [0, 2, 1, 3]);
  }

  /** @param {string} description */
  finish(description) {
    const attributes = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": description };
    return svg("svg", attributes, this.#drawing, this.#labels);
  }

  /** @param {Area} area */
  #isFree(area) {
    return area.every((corner) => holds(FRAME, corner)) && !this.#taken.some((other) => overlap(area, other));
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
    const [pixels, y] = [length * this.scale, HEIGHT - 14];
    this.#labels.append(svg("path", { class: "mark scale", d: `M12 ${y}v4h${pixels}v-4` }));
    this.#write([12 + pixels / 2, y - 6], [`${length / METRE} m`], "scale");
    this.#taken.push([
      [0, y - 14],
      [pixels + 16, HEIGHT],
    ]);
  }
}
