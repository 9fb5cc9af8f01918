// Points, poses and convex polygons.

/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const add = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
/** @type {(a: Vec3, factor: number) => Vec3} */
export const times = (a, factor) => [a[0] * factor, a[1] * factor, a[2] * factor];
/** @type {(a: Vec3, b: Vec3) => number} */
export const apart = (a, b) => Math.hypot(...add(a, times(b, -1)));
/** @type {(a: Vec3, b: Vec3) => Vec3} */
const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];
/** @type {(point: Vec3) => Vec2} */
export const flat = ([x, y]) => [x, y];
/** @type {(a: Vec2, b: Vec2) => number} */
export const gap = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
/** @type {(a: Vec2, b: Vec2, share: number) => Vec2} */
export const between = (a, b, share) => [a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share];
/** Positive if `c` is to the left of the line from `a` to `b`.
 * @type {(a: Vec2, b: Vec2, c: Vec2) => number} */
const turn = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
/** @type {<T>(polygon: T[]) => [T, T][]} */
export const edges = (polygon) => polygon.map((from, n) => [from, polygon[(n + 1) % polygon.length]]);

/** What carries a point out of a pose's frame.
 * @type {(pose: Pose) => (point: Vec3) => Vec3} */
export function carrier([origin, rotation]) {
  const [w, x, y, z] = rotation.map((term) => term / (Math.hypot(...rotation) || 1));
  return (point) => {
    const twice = times(cross([x, y, z], point), 2);
    return add(add(origin, point), add(times(twice, w), cross([x, y, z], twice)));
  };
}

/** The convex hull, with the inside to the left of each edge.
 * @type {(points: Vec2[]) => Vec2[]} */
export function hull(points) {
  const sorted = [...points].sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  return [sorted, [...sorted].reverse()].flatMap((run) => {
    /** @type {Vec2[]} */
    const half = [];
    for (const point of run) {
      while (half.length > 1 && turn(half[half.length - 2], half[half.length - 1], point) <= 0) half.pop();
      half.push(point);
    }
    return half.slice(0, -1);
  });
}

/** @type {(convex: Vec2[], point: Vec2) => boolean} */
export const holds = (convex, point) => convex.length > 2 && edges(convex).every(([a, b]) => turn(a, b, point) >= 0);

/** @type {(convex: Vec2[], point: Vec2) => Vec2} */
export function nearest(convex, point) {
  if (convex.length === 0 || holds(convex, point)) return point;
  const feet = edges(convex).map(([a, b]) => {
    const along = (point[0] - a[0]) * (b[0] - a[0]) + (point[1] - a[1]) * (b[1] - a[1]);
    return between(a, b, Math.min(1, Math.max(0, along / (gap(a, b) ** 2 || 1))));
  });
  return feet.reduce((best, foot) => (gap(foot, point) < gap(best, point) ? foot : best));
}

/** The part of a convex polygon that is within another.
 * @type {(polygon: Vec2[], convex: Vec2[]) => Vec2[]} */
export const clipped = (polygon, convex) =>
  edges(convex).reduce(
    (rest, [a, b]) =>
      edges(rest).flatMap(([from, to]) => {
        const [start, end] = [turn(a, b, from), turn(a, b, to)];
        const crossing = start * end < 0 ? [between(from, to, start / (start - end))] : [];
        return start >= 0 ? [from, ...crossing] : crossing;
      }),
    polygon,
  );

/** The least and the greatest corner.
 * @type {(points: Vec2[]) => [Vec2, Vec2]} */
export function extent(points) {
  /** @type {(pick: (a: number, b: number) => number) => Vec2} */
  const corner = (pick) => points.reduce((a, b) => [pick(a[0], b[0]), pick(a[1], b[1])], points[0] ?? [0, 0]);
  return [corner(Math.min), corner(Math.max)];
}

/** @type {(points: Vec2[]) => Vec2} */
export const middle = (points) => between(...extent(points), 0.5);

/** @type {(corners: [Vec2, Vec2]) => Vec2[]} */
export const rectangle = ([least, most]) => [least, [most[0], least[1]], most, [least[0], most[1]]];

/** The same polygon, wound so that it adds to the others of a path instead of cancelling them.
 * @type {(polygon: Vec2[]) => Vec2[]} */
export const wound = (polygon) =>
  edges(polygon).reduce((sum, [a, b]) => sum + turn(polygon[0], a, b), 0) < 0 ? [...polygon].reverse() : polygon;

/** @type {(centre: Vec2, reach: number) => [Vec2, Vec2]} */
export const around = ([x, y], reach) => [
  [x - reach, y - reach],
  [x + reach, y + reach],
];

/** Where a polygon's edges cross a plane. `beyond` is how far a point is past the plane.
 * @type {(face: Vec3[], beyond: (point: Vec3) => number) => Vec3[]} */
export const crossings = (face, beyond) =>
  edges(face).flatMap(([a, b]) => {
    const share = beyond(a) / (beyond(a) - beyond(b));
    return share >= 0 && share <= 1 ? [add(times(a, 1 - share), times(b, share))] : [];
  });
