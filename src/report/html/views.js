// The plan and the side view of a scene, at one scale: what each has in view, and where it is cut.

import { Canvas } from "./canvas.js";
import { add, between, crossings, extent, flat, gap, hull, middle, nearest, times } from "./geometry.js";
import { drawScene } from "./marks.js";
import { isChanged, METRE, pointsOf } from "./model.js";

/** @import { Cut, Patch } from "./marks.js" */
/** @import { Cell, Model, Who } from "./model.js" */
/**
 * @typedef {object} Camera
 * @property {Who} shown
 * @property {number} zoom
 * @property {number} quarterTurns
 * @property {Vec2[]} pans for each view, the millimetres right and up by which its middle has moved
 * @property {string | null} cell the one that was chosen, which is then in view whole
 */
/** @typedef {{ caption: string, canvas: Canvas, anchor: Vec2 }} View `anchor` is the pixel that matters most */

const SMALLEST_VIEW = 3 * METRE;
/** How much of a changed cell is in view, at least. */
const GLIMPSE = 2 * METRE;
/** An obstacle that was met is in view whole, unless it is wider than this. */
const LARGEST_OBSTACLE = 6 * METRE;
/** In a plan, a building is cut this far above the mover's feet, which is about the middle of its lower sphere. */
const CUT_HEIGHT = 0.5 * METRE;

/** The chosen cell, or else those that changed, the most alarming first.
 * @type {(model: Model, camera: Camera) => Cell[]} */
const cellsThatMatter = ({ cells }, { cell }) => cells.filter(cell ? ({ id }) => id === cell : isChanged).reverse();

/** The point of a cell that is so far in from where it is nearest to `origin`.
 * @type {(cell: Cell, origin: Vec3, depth: number) => Vec3} */
function pointWithin({ footprint, faces, isRoom }, origin, depth) {
  const [edge, centre] = [nearest(footprint, flat(origin)), middle(footprint)];
  const [x, y] = between(edge, centre, Math.min(1, depth / (gap(edge, centre) || 1)));
  return [x, y, isRoom ? middle(faces.flat().map(([x, , z]) => [x, z]))[1] : origin[2]];
}

/** What has to be in view.
 * @type {(model: Model, camera: Camera) => Vec3[]} */
function focusOf(model, camera) {
  const { origin, scene, cells } = model;
  const chosen = cells.filter(({ id }) => id === camera.cell).flatMap(({ faces }) => faces.flat());
  if (chosen.length > 0) return origin ? [origin, ...chosen] : chosen;
  if (!origin) return cells.filter((cell) => cell.status !== "other").flatMap((cell) => cell.faces.flat());
  const bodies = [...model.shapes, ...model.bounds].map(({ body }) => body).concat(model.volumes.flat());
  const steps = scene.sides.flatMap(({ path = [], bends = [] }) => [...path.flat().slice(0, 4), ...bends]);
  const met = model.obstacles.filter(({ isMet }) => isMet.includes(true)).map(({ bodies }) => bodies.flatMap(pointsOf));
  return [
    origin,
    ...bodies.flatMap(pointsOf),
    ...steps,
    ...(scene.target ? [scene.target] : []),
    ...met.filter((points) => gap(...extent(points.map(flat))) < LARGEST_OBSTACLE).flat(),
    ...cellsThatMatter(model, camera).map((cell) => pointWithin(cell, origin, GLIMPSE)),
  ];
}

/** The heading of the side view's plane: towards the cell that matters, or along the step.
 * @type {(model: Model, camera: Camera, from: Vec2, centre: Vec2) => Vec3} */
function headingOf(model, camera, from, centre) {
  const cells = cellsThatMatter(model, camera);
  const targets = [
    ...(camera.cell ? [] : cells.map((cell) => nearest(cell.footprint, from))),
    ...model.scene.sides.flatMap(({ path }) => path?.[0].slice(1, 2).map(flat) ?? []),
    ...cells.map((cell) => middle(cell.footprint)),
    ...(model.scene.target ? [flat(model.scene.target)] : []),
    centre,
  ];
  const [x, y] = targets.find((target) => gap(target, from) > 5) ?? [from[0] + 1, from[1]];
  const angle = Math.atan2(y - from[1], x - from[0]) + (camera.quarterTurns * Math.PI) / 2;
  return [Math.cos(angle), Math.sin(angle), 0];
}

/** The land cells that the view cuts, as the space over their ground, and the rooms that it cuts or that matter.
 * @type {(canvas: Canvas, cells: Cell[], cut: Cut) => Patch[]} */
function patchesFromSide(canvas, cells, cut) {
  return cells.flatMap((cell) => {
    const line = cell.faces.flatMap((face) => crossings(face, cut).map(canvas.at)).sort((a, b) => a[0] - b[0]);
    if (cell.isRoom) {
      const isShown = line.length > 0 || cell.status !== "other";
      return isShown ? [{ cell, outline: hull(cell.faces.flat().map(canvas.at)) }] : [];
    }
    if (line.length === 0 || !cell.hasHeight) return [];
    /** @type {(y: number) => Vec2[]} */
    const closedAt = (y) => [...line, [line[line.length - 1][0], y], [line[0][0], y]];
    canvas.path([closedAt(Math.max(canvas.size[1], ...line.map(([, y]) => y)) + 9)], "ground");
    return [{ cell, outline: closedAt(Math.min(0, ...line.map(([, y]) => y)) - 9) }];
  });
}

/** @type {(direction: Vec3) => string} */
function compass([x, y]) {
  const names = ["east", "north-east", "north", "north-west", "west", "south-west", "south", "south-east"];
  return names[(Math.round((4 * Math.atan2(y, x)) / Math.PI) + 8) % 8];
}

/** How many views a scene has. One with no pose and no heights has only a plan.
 * @type {(model: Model) => number} */
export function viewCount({ origin, cells }) {
  if (!origin && cells.every((cell) => cell.status === "other")) return 0;
  return origin || cells.some((cell) => cell.hasHeight) ? 2 : 1;
}

/** @type {(model: Model, camera: Camera, size: Vec2) => View[]} */
export function viewsOf(model, camera, size) {
  const focus = focusOf(model, camera);
  const centre = middle(focus.map(flat));
  /** @type {Vec3} */
  const through = model.origin ?? [...centre, 0];
  const along = headingOf(model, camera, flat(through), centre);
  /** @type {(point: Vec3) => Vec2} */
  const fromSide = ([x, y, z]) => [(x - through[0]) * along[0] + (y - through[1]) * along[1], z];
  const extents = [flat, fromSide].map((project) => extent(focus.map(project)));
  const fits = extents.flatMap(([least, most]) =>
    size.map((pixels, n) => pixels / Math.max(SMALLEST_VIEW, most[n] - least[n])),
  );
  const scale = camera.zoom * 0.74 * Math.min(...fits);
  const [plan, side] = [flat, fromSide].map((project, n) => {
    const [[right, up], pan] = [middle(extents[n]), camera.pans[n]];
    return new Canvas(project, [right + pan[0], up + pan[1]], scale, size);
  });
  const [cell] = cellsThatMatter(model, camera);
  const anchor = model.scene.parting ?? (cell ? pointWithin(cell, through, GLIMPSE / 10) : through);

  const outlines = model.cells.map((cell) => ({ cell, outline: hull(cell.faces.flat().map(plan.at)) }));
  const height = (model.scene.parting ?? through)[2] + CUT_HEIGHT;
  drawScene(plan, model, outlines, ([, , z]) => z - height + 0.01, camera);
  const hasHome = model.scene.home !== null;
  const caption = hasHome ? "Plan, north up" : "Plan, in the owner's own frame";
  const views = [{ caption, canvas: plan, anchor: plan.at(anchor) }];
  if (viewCount(model) === 1) return views;

  /** The hair keeps a cut that runs along a border to one side of it.
   * @type {Cut} */
  const cut = ([x, y]) => (y - through[1]) * along[0] - (x - through[0]) * along[1] + 0.01;
  const reach = (2 * size[0]) / scale + gap(camera.pans[0], [0, 0]) + gap(centre, flat(through));
  plan.path([[-reach, reach].map((far) => plan.at(add(through, times(along, far))))], "section", false);
  drawScene(side, model, patchesFromSide(side, model.cells, cut), cut, camera);
  const bearing = hasHome ? `, ${compass(along)} to the right` : "";
  return [
    ...views,
    { caption: `Side view along the dash-dotted line${bearing}`, canvas: side, anchor: side.at(anchor) },
  ];
}
