// The plan and the side view of a scene, at one scale.

import { Canvas, HEIGHT, WIDTH } from "./canvas.js";
import { data } from "./dom.js";
import {
  add,
  apart,
  between,
  clipped,
  edges,
  extent,
  flat,
  gap,
  hull,
  middle,
  nearest,
  rectangle,
  times,
} from "./geometry.js";
import { isStep, METRE, pointsOf, WHO } from "./model.js";

/** @import { Body, Cell, Model, Who } from "./model.js" */
/**
 * @typedef {{ shown: Who, zoom: number, quarterTurns: number }} Camera
 * @typedef {{ through: Vec3, along: Vec3 }} Section the upright plane of the side view
 * @typedef {{ cell: Cell, outline: Vec2[] }} Patch
 */

export const STATUS_WORDS = {
  other: "",
  kept: "= kept",
  listed: "listed",
  unlisted: "! reached, not listed",
  gained: "+ gained",
  lost: "− lost",
};
const SMALLEST_VIEW = 3 * METRE;
/** How much of a changed cell is in view, at least. */
const GLIMPSE = 2 * METRE;

/** @type {(model: Model) => Cell[]} */
const changedCells = (model) =>
  model.cells.filter(({ status }) => ["gained", "lost", "unlisted"].includes(status)).reverse();

/** What has to be in view.
 * @type {(model: Model) => Vec3[]} */
function focusOf(model) {
  const { origin, scene } = model;
  if (!origin) return model.cells.filter((cell) => cell.status !== "other").flatMap((cell) => cell.faces.flat());
  const bodies = [...model.shapes, ...model.bounds].map(({ body }) => body).concat(model.volumes.flat());
  const steps = scene.sides.flatMap((side) => side.path?.flat().slice(0, 6) ?? []);
  const glimpses = changedCells(model).map(({ footprint, faces, isRoom }) => {
    const [edge, centre] = [nearest(footprint, flat(origin)), middle(footprint)];
    const [x, y] = between(edge, centre, Math.min(1, GLIMPSE / (gap(edge, centre) || 1)));
    const height = isRoom ? middle(faces.flat().map(([x, , z]) => [x, z]))[1] : origin[2];
    return /** @type {Vec3} */ ([x, y, height]);
  });
  return [origin, ...bodies.flatMap(pointsOf), ...steps, ...glimpses];
}

/** Through the owner, towards the cell that changed or along the step.
 * @type {(model: Model, focus: Vec3[], quarterTurns: number) => Section} */
function sectionOf(model, focus, quarterTurns) {
  const centre = middle(focus.map(flat));
  const through = model.origin ?? [...centre, 0];
  const targets = [
    ...changedCells(model).map((cell) => nearest(cell.footprint, flat(through))),
    ...model.scene.sides.flatMap((side) => side.path?.[0].slice(1, 2).map(flat) ?? []),
    ...changedCells(model).map((cell) => middle(cell.footprint)),
    centre,
  ];
  const [x, y] = targets.find((target) => gap(target, flat(through)) > 5) ?? [through[0] + 1, through[1]];
  const angle = Math.atan2(y - through[1], x - through[0]) + (quarterTurns * Math.PI) / 2;
  return { through, along: [Math.cos(angle), Math.sin(angle), 0] };
}

/** Where a section crosses the edges of some polygons.
 * @type {(faces: Vec3[][], section: Section) => Vec3[]} */
function crossings(faces, { through, along }) {
  /** The hair keeps a section that runs along a border to one side of it.
   * @type {(point: Vec3) => number} */
  const aside = ([x, y]) => (y - through[1]) * along[0] - (x - through[0]) * along[1] + 0.01;
  return faces.flatMap(edges).flatMap(([a, b]) => {
    const share = aside(a) / (aside(a) - aside(b));
    return share >= 0 && share <= 1 ? [add(times(a, 1 - share), times(b, share))] : [];
  });
}

/** The land cells that the section cuts, as the space over their ground, and the rooms that it cuts or that matter.
 * @type {(canvas: Canvas, cells: Cell[], section: Section) => Patch[]} */
function patchesFromSide(canvas, cells, section) {
  return cells.flatMap((cell) => {
    const cut = crossings(cell.faces, section)
      .map(canvas.at)
      .sort((a, b) => a[0] - b[0]);
    if (cell.isRoom) {
      const isShown = cut.length > 0 || cell.status !== "other";
      return isShown ? [{ cell, outline: hull(cell.faces.flat().map(canvas.at)) }] : [];
    }
    if (cut.length === 0 || !cell.hasHeight) return [];
    /** @type {(y: number) => Vec2[]} */
    const closedAt = (y) => [...cut, [cut[cut.length - 1][0], y], [cut[0][0], y]];
    canvas.path([closedAt(Math.max(HEIGHT, ...cut.map(([, y]) => y)) + 9)], "ground");
    return [{ cell, outline: closedAt(Math.min(0, ...cut.map(([, y]) => y)) - 9) }];
  });
}

/** @type {(canvas: Canvas, patches: Patch[]) => void} */
function drawCells(canvas, patches) {
  const rooms = patches.filter(({ cell }) => cell.isRoom);
  for (const { cell, outline } of patches) if (!cell.isRoom) canvas.path([outline], `cell ${cell.status}`);
  canvas.path(
    rooms.map(({ outline }) => outline),
    "blank",
  );
  for (const { cell, outline } of rooms) canvas.path([outline], `cell ${cell.status}`);
  // Two rooms each have the portal between them, and dots drawn twice would run together.
  const portals = rooms.flatMap(({ cell }) => cell.portals.map((portal) => portal.map(canvas.at)));
  const outlines = portals.map((portal) => hull(portal.map(([x, y]) => [Math.round(x), Math.round(y)])));
  for (const outline of new Map(outlines.map((outline) => [String(outline), outline])).values()) {
    canvas.path([outline], "portal", outline.length > 2);
  }
}

/** @type {(canvas: Canvas, at: Vec2, who: Who) => void} */
function drawPoint(canvas, [x, y], who) {
  if (who === "before")
    canvas.path(
      [
        rectangle([
          [x - 4, y - 4],
          [x + 4, y + 4],
        ]),
      ],
      "mark before",
    );
  else canvas.circle([x, y], 3, `dot ${who}`);
}

/** @type {(who: Who, words: string) => string[]} */
const titled = (who, words) => (data.sides.length === 1 || who === "both" ? [words] : [who, words]);

/** @type {(canvas: Canvas, model: Model, isShown: (who: Who) => boolean) => void} */
function drawFlood(canvas, { volumes, bounds, origin }, isShown) {
  for (const side of data.sides.length === 1 ? [1] : [1, 0]) {
    const [who, bodies] = [WHO[side], volumes[side]];
    if (!isShown(who) || bodies.length === 0) continue;
    for (const body of bodies) {
      canvas.body(body, `volume ${who}`);
      if (body.kind === "sphere") drawPoint(canvas, canvas.at(body.centre), who);
    }
    const [one, many] = bodies[0].kind === "sphere" ? ["sphere", "spheres"] : ["box", "boxes"];
    const words = bodies.length === 1 ? `flood ${one}` : `${bodies.length} flood ${many}`;
    canvas.labelBeside(canvas.area(bodies), titled(who, words), who, side ? [1, 0, 2, 3] : [3, 2, 0, 1]);
  }
  for (const { body, who } of bounds.filter(({ who }) => isShown(who))) {
    canvas.body(body, `bounds ${who}`);
    if (bounds.length <= 2) canvas.labelBeside(canvas.area([body]), titled(who, "bounding sphere"), who);
  }
  const shift = shiftOf(volumes);
  if (shift && WHO.every(isShown)) {
    const ends = shift.map(canvas.at);
    if (gap(ends[0], ends[1]) > 16) canvas.path([ends], "arrow", false);
    canvas.labelBeside(extent(ends), ["centre moves", metres(apart(...shift))], "both");
  }
  if (origin) {
    const [x, y] = canvas.at(origin);
    canvas.path(
      [
        [
          [x - 8, y],
          [x + 8, y],
        ],
        [
          [x, y - 8],
          [x, y + 8],
        ],
      ],
      "mark",
      false,
    );
    canvas.labelBeside(
      [
        [x - 6, y - 6],
        [x + 6, y + 6],
      ],
      ["origin"],
      "both",
      [2, 3, 1, 0],
    );
  }
}

/** @type {(millimetres: number) => string} */
export const metres = (millimetres) => `${(millimetres / METRE).toFixed(millimetres < 100 ? 3 : 2)} m`;

/** The old and new centre of the sphere that moved most, if the sides have spheres of the same sizes.
 * @type {(volumes: Body[][]) => [Vec3, Vec3] | undefined} */
export function shiftOf([before, after]) {
  /** @type {[Vec3, Vec3][]} */
  const pairs = before.flatMap((old, n) => {
    const now = after[n];
    const isSame = old.kind === "sphere" && now?.kind === "sphere" && old.radius === now.radius;
    return isSame ? [[old.centre, now.centre]] : [];
  });
  if (pairs.length !== before.length || pairs.length !== after.length) return undefined;
  return pairs.filter((pair) => apart(...pair) > 10).sort((a, b) => apart(...b) - apart(...a))[0];
}

/** @type {(canvas: Canvas, model: Model, isShown: (who: Who) => boolean) => void} */
function drawWalk(canvas, { scene, obstacles, shapes }, isShown) {
  canvas.path(
    (scene.approach ?? []).map((run) => run.map(canvas.at)),
    "walk approach",
    false,
  );
  if (scene.parting) {
    const [x, y] = canvas.at(scene.parting);
    canvas.circle([x, y], 8, "mark parting");
    const words =
      data.verdict === null || scene.sides.some((side) => !side.shapes && side.path?.[0].length === 1)
        ? "the step starts"
        : "paths part";
    canvas.labelBeside(
      [
        [x - 8, y - 8],
        [x + 8, y + 8],
      ],
      [words],
      "both",
      [2, 0, 3, 1],
    );
  }
  for (const side of data.sides.length === 1 ? [1] : [1, 0]) {
    const [who, runs] = [WHO[side], (scene.sides[side].path ?? []).map((run) => run.map(canvas.at))];
    if (!isShown(who) || runs.length === 0) continue;
    canvas.path(runs, `walk ${who}`, false);
    for (const end of runs.flatMap((run) => run.slice(run.length > 1 ? 1 : 0))) drawPoint(canvas, end, who);
    const end = runs[0][1] ?? runs[0][0];
    const mover = shapes.filter((piece) => [who, "both"].includes(piece.who)).flatMap(({ body }) => pointsOf(body));
    const area = extent([end, ...mover.map(canvas.at)]);
    if (data.sides.length > 1) canvas.labelBeside(area, [who], who, side ? [0, 1, 3, 2] : [2, 1, 3, 0]);
  }
  for (const { id, bodies, who } of obstacles.filter(({ who }) => isShown(who))) {
    canvas.labelBeside(canvas.area(bodies), [who === "both" ? id : `${id} ${who}`], "other", [0, 2, 1, 3]);
  }
}

/** Marks the geometry that is over a land cell which one side fails to list.
 * @type {(canvas: Canvas, model: Model, patches: Patch[], isShown: (who: Who) => boolean) => void} */
function drawMissed(canvas, { missed, shapes, cells }, patches, isShown) {
  // Rooms hide each other and the land in a flat view, so there an outline does not tell what is inside.
  if (cells.some((cell) => cell.isRoom && cell.status !== "other")) return;
  WHO.forEach((who, side) => {
    const own = shapes.filter((piece) => [who, "both"].includes(piece.who));
    const wrong = patches.filter(({ cell }) => missed[side].includes(cell.id) && cell.status !== "unlisted");
    const parts = wrong.flatMap(({ outline }) =>
      own.flatMap(({ body }) => canvas.polygons(body)).map((polygon) => clipped(polygon, hull(outline))),
    );
    if (!isShown(who) || parts.flat().length === 0) return;
    canvas.path(parts, "missed");
    canvas.labelBeside(extent(parts.flat()), ["not listed", `here ${who}`], "unlisted", [1, 0, 3, 2]);
  });
}

/** @type {(canvas: Canvas, model: Model, patches: Patch[], shown: Who) => void} */
function drawScene(canvas, model, patches, shown) {
  /** @type {(who: Who) => boolean} */
  const isShown = (who) => shown === "both" || who === "both" || who === shown;
  drawCells(canvas, patches);
  for (const { bodies, who } of model.obstacles.filter(({ who }) => isShown(who))) {
    for (const body of bodies) canvas.body(body, who === "both" ? "shape" : `shape ${who}`);
  }
  for (const { body, who } of model.shapes) if (isShown(who)) canvas.body(body, `shape ${who}`);
  for (const { cell, outline } of [...patches].reverse()) {
    if (cell.status !== "other") canvas.labelWithin(outline, [cell.id, STATUS_WORDS[cell.status]], cell.status, true);
  }
  drawMissed(canvas, model, patches, isShown);
  (isStep(model.scene) ? drawWalk : drawFlood)(canvas, model, isShown);
  for (const { cell, outline } of patches) {
    if (cell.status === "other") canvas.labelWithin(outline, [cell.id], "other", false);
  }
}

/** @type {(direction: Vec3) => string} */
function compass([x, y]) {
  const names = ["east", "north-east", "north", "north-west", "west", "south-west", "south", "south-east"];
  return names[(Math.round((4 * Math.atan2(y, x)) / Math.PI) + 8) % 8];
}

/** @type {(model: Model, camera: Camera) => { caption: string, canvas: Canvas }[]} */
export function viewsOf(model, { shown, zoom, quarterTurns }) {
  const focus = focusOf(model);
  if (focus.length === 0) return [];
  const section = sectionOf(model, focus, quarterTurns);
  const { through, along } = section;
  /** @type {(point: Vec3) => Vec2} */
  const fromSide = ([x, y, z]) => [(x - through[0]) * along[0] + (y - through[1]) * along[1], z];
  const extents = [flat, fromSide].map((project) => extent(focus.map(project)));
  const spans = extents.flatMap(([least, most]) => [((most[0] - least[0]) * HEIGHT) / WIDTH, most[1] - least[1]]);
  const scale = (zoom * 0.74 * HEIGHT) / Math.max(SMALLEST_VIEW, ...spans);
  const [plan, side] = [flat, fromSide].map((project, n) => new Canvas(project, middle(extents[n]), scale));

  const outlines = model.cells.map((cell) => ({ cell, outline: hull(cell.faces.flat().map(plan.at)) }));
  drawScene(plan, model, outlines, shown);
  const hasHome = model.scene.home !== null;
  const views = [{ caption: hasHome ? "Plan, north up" : "Plan, in the owner's own frame", canvas: plan }];
  if (!model.origin && !model.cells.some((cell) => cell.hasHeight)) return views;

  const reach = (2 * WIDTH) / scale;
  plan.path([[-reach, reach].map((far) => plan.at(add(through, times(along, far))))], "section", false);
  drawScene(side, model, patchesFromSide(side, model.cells, section), shown);
  const bearing = hasHome ? `, ${compass(along)} to the right` : "";
  return [...views, { caption: `Side view along the dash-dotted line${bearing}`, canvas: side }];
}
