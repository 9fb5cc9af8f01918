//! Which cells an owner's collision geometry really reaches, whatever its flood says.
//!
//! The geometry is cut to each cell as polygons. Nothing here reads a flood volume or a rule.

use std::f32::consts::TAU;

use super::Space;
use crate::geometry::{Aabb, Cylinder, Plane, Sphere, Vec3, land, vec3};
use crate::id::{CellId, LandblockId, OwnerKey};
use crate::loaded::Cell;
use crate::owner::{PosedShape, PosedTree};
use crate::watch::Watcher;
use crate::world::EnvCell;

/// How far inside a cell geometry must be, in metres. What rests on a floor is not in the room below.
const DEPTH: f32 = 0.002;
/// A circle becomes a polygon of this many corners, which falls short by 0.12% of the radius.
const CORNERS: u8 = 64;

/// Convex.
type Polygon = Vec<Vec3>;

/// One owner's geometry, in the frame of its own landblock.
struct Extent<'a> {
    home: LandblockId,
    polygons: Vec<Polygon>,
    /// The loaded landblocks under its bounds. There are none for an owner in a dungeon.
    landblocks: Vec<LandblockId>,
    bounds: Aabb,
    /// The rooms that its bounds touch, with their planes.
    env_cells: Vec<(&'a EnvCell, Vec<Plane>)>,
}

impl<W: Watcher> Space<W> {
    /// Whether an owner's physics polygons, cylinders or spheres, at their true size and pose,
    /// reach into a cell. A land cell is the space above its ground and outside every room; while
    /// it is not loaded, it is its whole column.
    pub fn geometry_reaches(&self, key: OwnerKey, cell: CellId) -> bool {
        self.extent(key).is_some_and(|extent| self.is_reached(&extent, cell))
    }

    /// Every loaded cell for which [`Self::geometry_reaches`] holds, ascending.
    pub fn cells_reached(&self, key: OwnerKey) -> Vec<CellId> {
        let Some(extent) = self.extent(key) else { return Vec::new() };
        let outdoors = extent.landblocks.iter().flat_map(|id| (1..=64).map(|low| id.cell(low)));
        let near = outdoors.chain(extent.env_cells.iter().map(|(env_cell, _)| env_cell.id));
        let mut cells: Vec<_> = near.filter(|&cell| self.is_reached(&extent, cell)).collect();
        cells.sort_unstable();
        cells
    }

    fn extent(&self, key: OwnerKey) -> Option<Extent<'_>> {
        let owner = self.owner(key)?;
        let seed = owner.cell?;
        let home = seed.landblock();
        let polygons: Vec<_> = owner.posed_shapes().flat_map(|solid| polygons_of(&solid)).collect();
        let bounds = Aabb::around(polygons.iter().flatten().copied().chain([owner.frame.origin]));

        // A dungeon's coordinates say nothing of where it is on the map.
        let is_dungeon = self.loaded.block(home).is_some_and(|block| {
            seed.is_indoor()
                && !block.content.env_cells().iter().any(|env_cell| env_cell.is_seen_outside)
        });
        let [(west, south), (east, north)] = [bounds.min, bounds.max].map(|corner| {
            let (column, row) = land::grid_at(home, corner);
            ((column >> 3).clamp(0, 255), (row >> 3).clamp(0, 255))
        });
        let landblocks: Vec<_> = (west..=east)
            .flat_map(|x| (south..=north).filter_map(move |y| LandblockId::at(x, y)))
            .filter(|&id| !is_dungeon && self.loaded.block(id).is_some())
            .collect();

        let ball = bounds.enclosing_sphere();
        let others = landblocks.iter().copied().filter(|&id| id != home);
        let env_cells = (others.chain([home]).filter_map(|id| self.loaded.block(id)))
            .flat_map(|block| block.content.env_cells())
            .filter(|env_cell| env_cell.is_seen_outside || env_cell.id.landblock() == home)
            // No mover is ever in a room that has no portal.
            .filter(|env_cell| env_cell.id == seed || !env_cell.portals.is_empty())
            .filter(|env_cell| {
                let centre = ball.centre + land::shift(home, env_cell.id.landblock());
                let centre = env_cell.frame.to_local(centre);
                !env_cell.bounds().is_empty()
                    && env_cell.bounds().iter().all(|plane| plane.distance(centre) > -ball.radius)
            })
            .map(|env_cell| (env_cell, planes_of(env_cell, home)))
            .collect();
        Some(Extent { home, polygons, landblocks, bounds, env_cells })
    }

    fn is_reached(&self, extent: &Extent, cell: CellId) -> bool {
        match self.loaded.cell(cell) {
            Some(Cell::EnvCell(..)) => extent.env_cells.iter().any(|(env_cell, planes)| {
                env_cell.id == cell && extent.parts_within(planes).next().is_some()
            }),
            Some(Cell::Land(block)) if extent.landblocks.contains(&cell.landblock()) => {
                let shift = land::shift(cell.landblock(), extent.home);
                let triangles = block.content.terrain.triangles(cell);
                triangles.iter().any(|ground| extent.is_above(ground.map(|corner| corner + shift)))
            }
            None if !cell.is_indoor() && !extent.landblocks.is_empty() => {
                let near = land::corner(cell) + land::shift(cell.landblock(), extent.home);
                let far = near + land::CELL_SIDE;
                let sides = [(near, Vec3::X), (near, Vec3::Y), (far, -Vec3::X), (far, -Vec3::Y)];
                let column = sides.map(|(corner, inwards)| Plane::through(corner, inwards));
                extent.parts_within(&column).any(|part| extent.leaves_every_env_cell(part))
            }
            _ => false,
        }
    }
}

impl Extent<'_> {
    fn parts_within(&self, planes: &[Plane]) -> impl Iterator<Item = Polygon> {
        self.polygons.iter().filter_map(|polygon| within(polygon, planes, DEPTH))
    }

    /// Whether some of it is over a triangle, whose corners run anticlockwise, and in no room.
    fn is_above(&self, ground @ [a, b, c]: [Vec3; 3]) -> bool {
        let side =
            |from: Vec3, to: Vec3| Plane::through(from, Vec3::Z.cross(to - from).normalize());
        let planes = [side(a, b), side(b, c), side(c, a), Plane::of_polygon(&ground)];
        let corners = self.bounds.corners();
        planes.iter().all(|plane| corners.iter().any(|&corner| plane.distance(corner) > 0.0))
            && self.parts_within(&planes).any(|part| self.leaves_every_env_cell(part))
    }

    /// Takes each room away from a polygon in turn, and says whether anything is left.
    fn leaves_every_env_cell(&self, polygon: Polygon) -> bool {
        let mut pieces = vec![(polygon, 0)];
        while let Some((mut piece, index)) = pieces.pop() {
            let Some((_, planes)) = self.env_cells.get(index) else { return true };
            if within(&piece, planes, -DEPTH).is_none() {
                pieces.push((piece, index + 1));
                continue;
            }
            for plane in planes {
                let outside = within(&piece, &[plane.flipped()], DEPTH);
                pieces.extend(outside.map(|outside| (outside, index + 1)));
                piece = within(&piece, &[*plane], -DEPTH).unwrap_or_default();
            }
        }
        false
    }
}

fn planes_of(env_cell: &EnvCell, home: LandblockId) -> Vec<Plane> {
    let origin = env_cell.frame.origin + land::shift(env_cell.id.landblock(), home);
    let carry = |plane: &Plane| {
        let normal = env_cell.frame.rotate(plane.normal);
        Plane { normal, d: plane.d - normal.dot(origin) }
    };
    env_cell.bounds().iter().map(carry).collect()
}

/// The part of a polygon that is at least `depth` in front of every plane, if any is.
fn within(polygon: &[Vec3], planes: &[Plane], depth: f32) -> Option<Polygon> {
    let is_in_front = |plane: &Plane, corner: &Vec3| plane.distance(*corner) - depth >= 0.0;
    // Most polygons are wholly on one side of most planes, and need no cutting.
    if !planes.iter().all(|plane| polygon.iter().any(|corner| is_in_front(plane, corner))) {
        return None;
    }
    planes.iter().try_fold(polygon.to_vec(), |polygon, plane| {
        if polygon.iter().all(|corner| is_in_front(plane, corner)) {
            return Some(polygon);
        }
        let mut kept = Vec::with_capacity(polygon.len() + 1);
        for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let (before, after) = (plane.distance(from) - depth, plane.distance(to) - depth);
            kept.extend((before >= 0.0).then_some(from));
            if before * after < 0.0 {
                kept.push(from.lerp(to, before / (before - after)));
            }
        }
        (!kept.is_empty()).then_some(kept)
    })
}

/// A tree's polygons, or upright slices through the axis of a round shape, which fill it.
fn polygons_of(solid: &PosedShape) -> Vec<Polygon> {
    let compass = (0..CORNERS).map(|n| {
        let (sine, cosine) = libm::sincosf(TAU * f32::from(n) / f32::from(CORNERS));
        vec3(cosine, sine, 0.0)
    });
    let headings = compass.clone().take(usize::from(CORNERS / 2));
    match *solid {
        PosedShape::Tree(PosedTree { ref tree, ref frame, scale }) => {
            let pose = |corner: Vec3| frame.to_outer(corner * scale);
            tree.polygons().map(|polygon| polygon.into_iter().map(pose).collect()).collect()
        }
        PosedShape::Cylinder(Cylinder { base, radius, height }) => {
            let top = base + Vec3::Z * height.max(0.0);
            let slice = |out: Vec3| vec![base - out, base + out, top + out, top - out];
            headings.map(|heading| slice(heading * radius)).collect()
        }
        PosedShape::Sphere(Sphere { centre, radius }) => {
            let rim = |heading: Vec3, on: Vec3| centre + (heading * on.x + Vec3::Z * on.y) * radius;
            let compass: Vec<_> = compass.collect();
            headings.map(|heading| compass.iter().map(|&on| rim(heading, on)).collect()).collect()
        }
    }
}
