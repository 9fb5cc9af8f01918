// The page's data, as page.rs and wire.rs write it. Lengths are in millimetres.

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
type Outline = { land: Vec3[][] } | { room: [number, Pose, Portal[]] };
/** A polygon of the room's mesh, and the room beyond it unless it leads outdoors. */
type Portal = [number, string | null];

/** `cells` and `reached` index `sets`. `null` is what is not known. */
interface Side {
  shapes: Figure | null;
  volumes: Figure | null;
  route: string | null;
  cells: number | null;
  reached: number;
  path?: Vec3[][];
  /** Between the first two points of the path. */
  bends?: Vec3[];
  outcome?: { hasFailed: boolean; met: string[] | null; metRoom: string | null };
}

interface Role {
  label: string;
  isMet: [boolean, boolean];
  isShell: boolean;
}

interface Scene {
  topic: "cells" | "shapes" | "walk" | "placement" | "tick";
  when: string;
  home: string | null;
  sides: [Side, Side];
  around: number;
  approach?: Vec3[][];
  start?: Vec3;
  target?: Vec3;
  parting?: Vec3;
  obstacles?: [string, Figure, "both" | "before" | "after", Role][];
  notes: number[];
}

type Filter = "direction" | "breach" | "cause" | "group" | "effect" | "kind";

interface Item {
  value: string;
  title: string;
  count: string;
  tone: "hazard" | "felt" | "good" | "plain";
  /** Each after its label. */
  sentences: [string, string][];
  /** An index into `owners`, and what to call it. */
  example: [number, string] | null;
}

interface Section {
  filter: Filter;
  sentence: string;
  items: Item[];
}

interface Owner {
  id: string;
  name: string | null;
  model: string | null;
  captures: number[];
  tags: Partial<Record<Filter, string[]>>;
  headline: string;
  details?: string[];
  case?: string;
  aliases?: string[];
  lines: string[];
  wholeLines?: string[];
  scenes: Scene[];
}

interface Data {
  sides: string[];
  verdict: string | null;
  headline: string;
  errors: string[];
  leftOut: string | null;
  sections: Section[];
  summary: string[];
  captures: { name: string; verdict: string | null; line: string; isProblem: boolean }[];
  owners: Owner[];
  solids: Solid[][];
  sets: string[][];
  notes: string[];
  atlas: { meshes: Vec3[][][]; parts: Record<string, number>; cells: Record<string, Outline> };
}
