// What one view shows of a scene: its cells, its floods or steps, and their labels.

import { data } from "./dom.js";
import { apart, around, clipped, crossings, edges, extent, gap, hull, middle, nearest, rectangle } from "./geometry.js";
import { isChanged, isStep, metres, pointsOf, STATUS_WORDS, shiftOf, WHO } from "./model.js";

/** @import { Canvas } from "./canvas.js" */
/** @import { Cell, Model, Who } from "./model.js" */
/** @import { Camera } from "./views.js" */
/**
 * @typedef {{ cell: Cell, outline: Vec2[] }} Patch
 * @typedef {(point: Vec3) => number} Cut how far a point is beyond the plane at which walls are cut
 */

/** With more marked cells than this, each has a label of one short line. */
const MOST_LONG_LABELS = 5;
/** With more portals in view than this, only those of the cells that matter most are labelled. */
const MOST_PORTAL_LABELS = 10;
const MOST_OF_A_NAME = 26;

/** A cell's id without its landblock, if that is the scene's own.
 * @type {(id: string, scene: Scene) => string} */
const shortId = (id, { home }) => (id.slice(0, 6) === home?.slice(0, 6) ? id.slice(6) : id);

/** @type {(canvas: Canvas, patches: Patch[], chosen: string | null) => void} */
function drawCells(canvas, patches, chosen) {
  const rooms = patches.filter(({ cell }) => cell.isRoom);
  /** @type {(patch: Patch) => void} */
  const draw = ({ cell, outline }) => canvas.path([outline], `cell ${cell.status}`);
  patches.filter(({ cell }) => !cell.isRoom).forEach(draw);
  canvas.path(
    rooms.map(({ outline }) => outline),
    "blank",
  );
  rooms.forEach(draw);
  canvas.path(
    patches.filter(({ cell }) => cell.id === chosen).map(({ outline }) => outline),
    "chosen",
  );
}

/** Rooms come first, and land cells then take the places that no room covers.
 * @type {(canvas: Canvas, scene: Scene, patches: Patch[]) => void} */
function labelMarkedCells(canvas, scene, patches) {
  const marked = patches.filter(({ cell }) => cell.status !== "other").reverse();
  /** @type {(patch: Patch) => void} */
  const label = ({ cell: { id, status }, outline }) => {
    const brief = `${status === "listed" ? "" : STATUS_WORDS[status][0]}${shortId(id, scene)}`;
    canvas.labelWithin(outline, marked.length > MOST_LONG_LABELS ? [brief] : [id, STATUS_WORDS[status]], status, true);
  };
  marked.filter(({ cell }) => cell.isRoom).forEach(label);
  for (const { cell, outline } of patches) if (cell.isRoom) canvas.avoid(extent(outline));
  marked.filter(({ cell }) => !cell.isRoom).forEach(label);
}

/** Draws each portal once, though two rooms have it. Gives what labels them.
 * @type {(canvas: Canvas, model: Model, patches: Patch[], chosen: string | null) => () => void} */
function drawPortals(canvas, { scene, missed }, patches, chosen) {
  /** @type {Map<string, { outline: Vec2[], ends: string[] }>} */
  const portals = new Map();
  for (const { cell } of patches) {
    for (const { face, to } of cell.portals) {
      const outline = hull(face.map(canvas.at).map(([x, y]) => [Math.round(x), Math.round(y)]));
      const ends = [cell.id, to ?? "out"].sort();
      portals.set(String([ends, middle(outline).map((pixels) => Math.round(pixels / 4))]), { outline, ends });
    }
  }
  const inView = [...portals.values()].filter(({ outline }) => canvas.visible(outline).length > 0);
  // Dots that are drawn twice would run together.
  for (const { outline, ends } of new Map(inView.map((portal) => [String(portal.outline), portal])).values()) {
    const tooltip = `Portal between ${ends.join(" and ").replace("out", "the outdoors")}`;
    canvas.path([outline], "portal", outline.length > 2, tooltip);
  }
  const changed = patches.filter(({ cell }) => isChanged(cell)).map(({ cell }) => cell.id);
  const [all, ...ofCells] = [
    inView,
    ...[chosen ? [chosen] : changed, missed.flat()].map((ids) =>
      inView.filter(({ ends }) => ends.some((id) => ids.includes(id))),
    ),
  ];
  const labelled =
    [all, ...ofCells].find((some) => some.length <= MOST_PORTAL_LABELS) ?? ofCells[0].slice(0, MOST_PORTAL_LABELS);
  return () => {
    for (const { outline, ends } of labelled) {
      const [least, most] = extent(canvas.visible(outline));
      const [x, y] = middle([least, most]);
      // One that is seen face on is labelled at its top, since the owner tends to be in its middle.
      const point = nearest(outline, [x, outline.length > 2 ? least[1] : y]);
      canvas.labelPointing(point, [ends.map((id) => shortId(id, scene)).join("|")], "way");
    }
  };
}

/** @type {(canvas: Canvas, at: Vec2, who: Who) => void} */
function drawPoint(canvas, [x, y], who) {
  if (who === "before") canvas.path([rectangle(around([x, y], 4))], "mark before");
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
    canvas.labelBeside(around([x, y], 6), ["origin"], "both", [2, 3, 1, 0]);
  }
}

/** Draws the lines along which a view cuts some faces. Gives their point that is nearest to `end`, if any is in view.
 * @type {(canvas: Canvas, faces: Vec3[][], cut: Cut, style: string, end: Vec2) => Vec2 | undefined} */
function drawWalls(canvas, faces, cut, style, end) {
  const walls = faces.map((face) => crossings(face, cut).map(canvas.at)).filter((wall) => wall.length > 1);
  canvas.path(walls, style, false);
  const inView = walls.map((wall) => canvas.visible(wall)).filter((wall) => wall.length > 0);
  for (const wall of inView) canvas.avoid(extent(wall));
  return inView
    .map((wall) => nearest(wall.length > 2 ? hull(wall) : wall, end))
    .sort((a, b) => gap(a, end) - gap(b, end))[0];
}

/** Draws what is near a step, with walls as the view cuts them. Gives what labels it all, first what was met.
 * @type {(canvas: Canvas, model: Model, cut: Cut, isShown: (who: Who) => boolean) => () => void} */
function drawObstacles(canvas, { obstacles, scene, cells }, cut, isShown) {
  /** @type {Map<string, { isMet: boolean, write: () => void }>} */
  const labels = new Map();
  /** @type {(meeting: Who[]) => string[]} */
  const metBy = (meeting) =>
    meeting.length === 0 ? [] : [data.sides.length === 1 ? "is met" : `met ${meeting.join(" and ")}`];
  /** @type {(meeting: Who[]) => Vec2} */
  const endOf = (meeting) =>
    canvas.at(scene.sides[meeting.includes("after") ? 1 : 0].path?.[0][1] ?? scene.start ?? [0, 0, 0]);

  for (const { id, label, bodies, who, isMet, isShell } of obstacles.filter(({ who }) => isShown(who))) {
    const meeting = WHO.filter((side, n) => isMet[n] && isShown(side));
    const met = meeting.some((side) => [side, "both"].includes(who)) ? " met" : "";
    const letters = [...label];
    const name = letters.length > MOST_OF_A_NAME ? `${letters.slice(0, MOST_OF_A_NAME - 1).join("")}…` : label;
    const [lines, style] = [[name, id, ...metBy(meeting)], met ? "obstacle" : "other"];
    for (const body of bodies)
      canvas.body(body, isShell ? "building" : `shape${who === "both" ? "" : ` ${who}`}${met}`);
    const faces = bodies.flatMap((body) => (isShell && body.kind === "mesh" ? body.polygons : []));
    const wall = drawWalls(canvas, faces, cut, `wall${met}`, endOf(meeting));
    const write = () =>
      isShell
        ? wall && canvas.labelPointing(wall, lines, style)
        : canvas.labelBeside(canvas.area(bodies), lines, style, [0, 2, 1, 3]);
    if (met || !labels.has(id)) labels.set(id, { isMet: Boolean(met), write });
  }
  for (const { id, faces, portals } of cells) {
    const meeting = WHO.filter((side, n) => scene.sides[n].outcome?.metRoom === id && isShown(side));
    const solid = faces.filter((face) => meeting.length > 0 && !portals.some((portal) => portal.face === face));
    const wall = drawWalls(canvas, solid, cut, "wall met", endOf(meeting));
    if (wall)
      labels.set(id, {
        isMet: true,
        write: () => canvas.labelPointing(wall, [`room ${id}`, ...metBy(meeting)], "obstacle"),
      });
  }
  return () => {
    for (const { write } of [...labels.values()].sort((a, b) => Number(b.isMet) - Number(a.isMet))) write();
  };
}

/** @type {(canvas: Canvas, model: Model, isShown: (who: Who) => boolean) => void} */
function drawWalk(canvas, { scene, shapes, courses }, isShown) {
  const { approach = [], start, parting, target } = scene;
  canvas.path(
    approach.map((run) => run.map(canvas.at)),
    "walk approach",
    false,
  );
  const ends = scene.sides.flatMap(({ path }) => path?.[0].slice(0, 2) ?? []);
  const aim = target && start && ends.every((end) => apart(end, target) > 50) ? [start, target].map(canvas.at) : [];
  canvas.path([aim], "aim", false);
  const sides = (data.sides.length === 1 ? [1] : [1, 0]).filter((side) => isShown(WHO[side]));
  for (const side of sides) {
    const runs = courses[side].map((run) => run.map(canvas.at));
    canvas.path(runs, `walk ${WHO[side]}`, false);
    for (const run of runs) for (const edge of edges(run).slice(0, -1)) canvas.avoid(extent(edge));
    const stops = (scene.sides[side].path ?? []).flatMap((run) => run.slice(run.length > 1 ? 1 : 0));
    for (const stop of stops) drawPoint(canvas, canvas.at(stop), WHO[side]);
  }
  if (parting) {
    canvas.circle(canvas.at(parting), 8, "mark parting");
    canvas.labelPointing(canvas.at(parting), ["paths part"], "both");
  }
  for (const side of data.sides.length > 1 ? sides : []) {
    const [who, run] = [WHO[side], scene.sides[side].path?.[0]];
    const mover = shapes.filter((piece) => [who, "both"].includes(piece.who)).flatMap(({ body }) => pointsOf(body));
    if (run)
      canvas.labelBeside(
        extent([run[1] ?? run[0], ...mover].map(canvas.at)),
        [who],
        who,
        side ? [0, 1, 3, 2] : [2, 1, 3, 0],
      );
  }
  if (start && !(parting && apart(start, parting) === 0)) {
    canvas.circle(canvas.at(start), 3, "dot start");
    const words = { placement: "asked for here", tick: "tick starts" }[/** @type {string} */ (scene.topic)];
    canvas.labelPointing(canvas.at(start), [words ?? "step starts"], "other");
  }
  if (aim.length > 0) canvas.labelPointing(aim[1], ["target"], "other");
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

/** Labels are placed in order of how much they matter.
 * @type {(canvas: Canvas, model: Model, patches: Patch[], cut: Cut, camera: Camera) => void} */
export function drawScene(canvas, model, patches, cut, { shown, cell }) {
  /** @type {(who: Who) => boolean} */
  const isShown = (who) => shown === "both" || who === "both" || who === shown;
  drawCells(canvas, patches, cell);
  const labelPortals = drawPortals(canvas, model, patches, cell);
  const labelObstacles = drawObstacles(canvas, model, cut, isShown);
  for (const { body, who } of model.shapes) if (isShown(who)) canvas.body(body, `shape ${who}`);
  labelMarkedCells(canvas, model.scene, patches);
  drawMissed(canvas, model, patches, isShown);
  (isStep(model.scene) ? drawWalk : drawFlood)(canvas, model, isShown);
  labelObstacles();
  labelPortals();
  for (const { cell, outline } of patches) {
    if (cell.status === "other") canvas.labelWithin(outline, [cell.id], "other", false);
  }
}
