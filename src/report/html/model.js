// A scene with its indices looked up and everything posed in one frame.

import { data } from "./dom.js";
import { add, apart, carrier, flat, hull, times } from "./geometry.js";

/**
 * @typedef {"before" | "after" | "both"} Who
 * @typedef {{ kind: "sphere", centre: Vec3, radius: number }
 *   | { kind: "cylinder" | "box", points: Vec3[] }
 *   | { kind: "mesh", polygons: Vec3[][] }} Body
 * @typedef {{ body: Body, who: Who }} Piece
 * @typedef {"other" | "kept" | "listed" | "unlisted" | "gained" | "lost"} Status
 * @typedef {{ id: string, status: Status, isRoom: boolean, hasHeight: boolean, faces: Vec3[][],
 *   portals: { face: Vec3[], to: string | null }[], footprint: Vec2[] }} Cell
 * @typedef {ReturnType<typeof modelOf>} Model
 */

export const METRE = 1000;
const LAND_CELL = 24 * METRE;
const LANDBLOCK = 8 * LAND_CELL;
const WHOLE_SCALE = 100000;
/** @type {["before", "after"]} */
export const WHO = ["before", "after"];
/** In the order of drawing.
 * @type {Status[]} */
export const STATUSES = ["other", "kept", "listed", "unlisted", "gained", "lost"];
export const STATUS_WORDS = {
  other: "",
  kept: "= kept",
  listed: "listed",
  unlisted: "! reached, not listed",
  gained: "+ gained",
  lost: "− lost",
};

/** @type {(solid: Solid, pose: Pose) => Body[]} */
function bodiesOf(solid, pose) {
  const out = carrier(pose);
  if ("sphere" in solid) return [{ kind: "sphere", centre: out(solid.sphere[0]), radius: solid.sphere[1] }];
  if ("cylinder" in solid) {
    // A cylinder stays upright however its owner is turned.
    const [base, radius, height] = solid.cylinder;
    const points = Array.from({ length: 96 }, (_, n) => {
      const angle = (Math.PI * n) / 24;
      return add(out(base), [radius * Math.cos(angle), radius * Math.sin(angle), n < 48 ? 0 : height]);
    });
    return [{ kind: "cylinder", points }];
  }
  if ("box" in solid) {
    const [own, ...ends] = solid.box;
    /** @type {(n: number) => Vec3} */
    const corner = (n) => [ends[n & 1][0], ends[(n >> 1) & 1][1], ends[n >> 2][2]];
    return [{ kind: "box", points: Array.from({ length: 8 }, (_, n) => out(carrier(own)(corner(n)))) }];
  }
  const [model, own, scale] = solid.part;
  const [mesh, inner] = [data.atlas.meshes[data.atlas.parts[model]], carrier(own)];
  const polygons = mesh?.map((face) => face.map((corner) => out(inner(times(corner, scale / WHOLE_SCALE)))));
  return polygons ? [{ kind: "mesh", polygons }] : [];
}

/** @type {(solid: Solid, pose: Pose) => Body[]} */
function boundsOf(solid, pose) {
  if (!("part" in solid)) return [];
  const [, own, , centre, radius] = solid.part;
  return bodiesOf({ sphere: [carrier(own)(centre), radius] }, pose);
}

/** @type {(figure: Figure | null, make?: typeof bodiesOf) => Body[]} */
const posed = (figure, make = bodiesOf) =>
  figure ? data.solids[figure[1]].flatMap((solid) => make(solid, figure[0])) : [];

/** Each body once, with the sides that have it.
 * @type {(sides: Body[][]) => Piece[]} */
function merged(sides) {
  /** @type {Map<string, Piece>} */
  const pieces = new Map();
  sides.forEach((bodies, side) => {
    for (const body of bodies) {
      const key = JSON.stringify(body);
      pieces.set(key, { body, who: (pieces.get(key)?.who ?? WHO[side]) === WHO[side] ? WHO[side] : "both" });
    }
  });
  return [...pieces.values()];
}

/** Points whose bounds are the body's, from any side.
 * @type {(body: Body) => Vec3[]} */
export function pointsOf(body) {
  if (body.kind === "mesh") return body.polygons.flat();
  if (body.kind !== "sphere") return body.points;
  /** @type {Vec3[]} */
  const axes = [
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ];
  return axes.flatMap((axis) => [-1, 1].map((sign) => add(body.centre, times(axis, sign * body.radius))));
}

/** @type {(id: string, scene: Scene) => Status} */
function statusOf(id, { sides }) {
  const known = sides.flatMap(({ cells }) => (cells === null ? [] : [data.sets[cells].includes(id)]));
  const isCompared = known.length === 2 && data.sides.length === 2;
  if (isCompared && known[0] !== known[1]) return known[0] ? "lost" : "gained";
  if (known[0]) return isCompared ? "kept" : "listed";
  return known.length > 0 && sides.some((side) => data.sets[side.reached].includes(id)) ? "unlisted" : "other";
}

/** The polygons of a cell in its landblock's frame. A land cell's id alone gives its square.
 * @type {(id: string) => Vec3[][] | undefined} */
function facesOf(id) {
  const [outline, index] = [data.atlas.cells[id], (Number(id) & 0xffff) - 1];
  if (outline && "land" in outline) return outline.land;
  if (outline) return data.atlas.meshes[outline.room[0]].map((face) => face.map(carrier(outline.room[1])));
  if (index >= 64) return undefined;
  const square = [
    [0, 0],
    [1, 0],
    [1, 1],
    [0, 1],
  ];
  return [square.map(([x, y]) => times([(index >> 3) + x, (index & 7) + y, 0], LAND_CELL))];
}

/** @type {(id: string, scene: Scene) => Cell[]} */
function cellsOf(id, scene) {
  /** @type {(id: string | null) => Vec3} */
  const corner = (id) => times([Number(id) >>> 24, (Number(id) >>> 16) & 0xff, 0], LANDBLOCK);
  const shift = add(corner(id), times(corner(scene.home), -1));
  const faces = facesOf(id)?.map((face) => face.map((point) => add(point, shift)));
  if (!faces?.flat().length) return [];
  const outline = data.atlas.cells[id];
  const room = outline && "room" in outline ? outline.room : undefined;
  const portals = room?.[2].map(([face, to]) => ({ face: faces[face] ?? [], to })) ?? [];
  const [status, footprint] = [statusOf(id, scene), hull(faces.flat().map(flat))];
  return [{ id, status, isRoom: Boolean(room), hasHeight: Boolean(outline), faces, portals, footprint }];
}

/** @param {Scene} scene */
export function modelOf(scene) {
  const { sides } = scene;
  const cells = data.sets[scene.around].flatMap((id) => cellsOf(id, scene));
  cells.sort((a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status));
  const lacksMesh = sides.some(({ shapes }) => shapes && posed(shapes).length < data.solids[shapes[1]].length);
  // A change of bounds alone would not show, unless a flood volume is made of them.
  const showsBounds = scene.topic === "shapes" || (scene.topic === "cells" && sides.some((side) => !side.volumes));
  const bounds = merged(sides.map((side) => posed(side.shapes, boundsOf)));
  const drawn = new Set(cells.map((cell) => cell.id));
  const statuses = data.sets[scene.around].map((id) => ({ id, status: statusOf(id, scene) }));
  return {
    scene,
    cells,
    statuses: statuses.filter(({ status }) => status !== "other"),
    undrawn: statuses.filter(({ id, status }) => status !== "other" && !drawn.has(id)).map(({ id }) => id),
    origin:
      scene.start ?? (sides[1].shapes ?? sides[0].shapes)?.[0][0] ?? sides[1].path?.[0][0] ?? sides[0].path?.[0][0],
    shapes: merged(sides.map((side) => posed(side.shapes))),
    bounds: bounds.filter(({ who }) => lacksMesh || (showsBounds && who !== "both")),
    /** For each side, the cells that its geometry reaches and that do not list it. */
    missed: sides.map(({ cells, reached }) =>
      cells === null ? [] : data.sets[reached].filter((id) => !data.sets[cells].includes(id)),
    ),
    volumes: sides.map((side) => posed(side.volumes)),
    obstacles: (scene.obstacles ?? []).map(([id, figure, who, role]) => ({ id, who, ...role, bodies: posed(figure) })),
    /** For each side, its runs of steps with the bends of the first. */
    courses: sides.map(({ path = [], bends = [] }) =>
      path.map((run, n) => (n > 0 ? run : run.toSpliced(1, 0, ...bends))),
    ),
  };
}

/** Whether a scene is about a move, a tick or a placement, and so has paths in place of floods.
 * @type {(scene: Scene) => boolean} */
export const isStep = ({ topic }) => topic !== "cells" && topic !== "shapes";

/** @type {(cell: { status: Status }) => boolean} */
export const isChanged = ({ status }) => ["gained", "lost", "unlisted"].includes(status);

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
