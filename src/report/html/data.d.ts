// The page's data, as report::scene and report::html write it. Lengths are in millimetres.

type Vec2 = [number, number];
type Vec3 = [number, number, number];
/** An origin, and a rotation as w, x, y, z in hundred-thousandths. */
type Pose = [Vec3, [number, number, number, number]];
type Solid =
  | { sphere: [Vec3, number] }
  | { cylinder: [Vec3, number, number] }
  | { part: [string, Pose, number, Vec3, number] }
  | { box: [Pose, Vec3, Vec3] };
/** A pose, and an index into `solids`. */
type Figure = [Pose, number];
type Outline = { land: Vec3[][] } | { room: [number, Pose, number[]] };

/** `cells` and `reached` index `sets`. `null` is what is not known. */
interface Side {
  shapes: Figure | null;
  volumes: Figure | null;
  route: string | null;
  cells: number | null;
  reached: number;
  path?: Vec3[][];
}

interface Scene {
  topic: "cells" | "shapes" | "walk" | "placement" | "tick";
  when: string;
  home: string | null;
  sides: [Side, Side];
  around: number;
  approach?: Vec3[][];
  parting?: Vec3;
  obstacles?: [string, Figure, "both" | "before" | "after"][];
  notes: number[];
}

interface Owner {
  id: string;
  name: string | null;
  model: string | null;
  captures: number[];
  causes: string[];
  change: string;
  lines: string[];
  scenes: Scene[];
}

interface Data {
  sides: string[];
  verdict: string | null;
  headline: string;
  summary: string[];
  captures: { name: string; verdict: string; line: string; isProblem: boolean }[];
  owners: Owner[];
  solids: Solid[][];
  sets: string[][];
  notes: string[];
  atlas: { meshes: Vec3[][][]; parts: Record<string, number>; cells: Record<string, Outline> };
}
