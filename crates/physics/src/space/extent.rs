//! Which cells an owner's collision geometry really reaches, whatever its flood says.
//!
//! The geometry is cut to each cell as polygons. Nothing here reads a flood volume or a rule.

use std::cell::OnceCell;

use smallvec::SmallVec;

use super::Space;
use crate::geometry::clipping::{Polygon, within};
use crate::geometry::{Aabb, Plane, Vec3, land};
use crate::id::{CellId, LandblockId, OwnerKey};
use crate::loaded::Cell;
use crate::posed_shape::{PosedShape, PosedTree};
use crate::watch::Watcher;
use crate::world::EnvCell;

/// How far inside a cell geometry must be, in metres. What rests on a floor is not in the room below.
const DEPTH: f32 = 0.002;

/// One owner's geometry, in the frame of its own landblock.
struct Extent<'a> {
    home: LandblockId,
    shapes: SmallVec<[PosedShape; 2]>,
    /// Most questions are settled without them.
    polygons: OnceCell<Vec<Polygon>>,
    bounds: Aabb,
    /// The loaded landblocks under its bounds. There are none for an owner in a dungeon.
    landblocks: SmallVec<[LandblockId; 4]>,
    /// The rooms that its bounds touch.
    env_cells: SmallVec<[&'a EnvCell; 8]>,
}

impl<W: Watcher> Space<W> {
    /// Whether an owner's physics polygons, cylinders or spheres, at their true size and pose,
    /// reach into a cell. A land cell is the space above its ground, outside every room and
    /// building; while it is not loaded, it is its whole column.
    pub fn geometry_reaches(&self, key: OwnerKey, cell: CellId) -> bool {
        self.extent(key).is_some_and(|extent| self.part_in(&extent, cell).is_some())
    }

    /// Every loaded cell for which [`Self::geometry_reaches`] holds, ascending.
    pub fn cells_reached(&self, key: OwnerKey) -> Vec<CellId> {
        self.parts_in_cells(key, |_| true).into_iter().map(|part| part.0).collect()
    }

    /// Those of [`Self::cells_reached`] that are wanted, each with the bounds of what is in it, in
    /// the frame of the owner's landblock.
    pub fn parts_in_cells(
        &self,
        key: OwnerKey,
        is_wanted: impl Fn(CellId) -> bool,
    ) -> Vec<(CellId, Aabb)> {
        let Some(extent) = self.extent(key) else { return Vec::new() };
        let outdoors = land_under(extent.home, &extent.bounds)
            .filter(|cell| extent.landblocks.contains(&cell.landblock()));
        let near = outdoors.chain(extent.env_cells.iter().map(|env_cell| env_cell.id));
        let wanted = near.filter(|&cell| is_wanted(cell));
        let mut parts: Vec<_> =
            wanted.filter_map(|cell| Some((cell, self.part_in(&extent, cell)?))).collect();
        parts.sort_unstable_by_key(|part| part.0);
        parts
    }

    /// Whether a mover can be in a loaded cell: it is outdoors, or a portal leads into it.
    pub fn can_be_entered(&self, cell: CellId) -> bool {
        self.ways_into(cell).is_some_and(|ways| !cell.is_indoor() || !ways.is_empty())
    }

    fn extent(&self, key: OwnerKey) -> Option<Extent<'_>> {
        let owner = self.owner(key)?;
        let seed = owner.cell.filter(|_| !owner.collision.shapes.is_empty())?;
        let home = seed.landblock();
        let shapes: SmallVec<[_; 2]> = owner.posed_shapes().collect();
        let bounds = shapes.iter().fold(Aabb::NOTHING, |all, one| all.union(&one.tight_bounds()));

        // A dungeon's coordinates say nothing of where it is on the map.
        let is_dungeon = seed.is_indoor()
            && self.loaded.block(home).is_some_and(|block| block.content.rooms().is_dungeon);
        let [(west, south), (east, north)] = grid_under(home, &bounds);
        let landblocks: SmallVec<[_; 4]> = (west >> 3..=east >> 3)
            .flat_map(|x| (south >> 3..=north >> 3).filter_map(move |y| LandblockId::at(x, y)))
            .filter(|&id| !is_dungeon && self.loaded.block(id).is_some())
            .collect();

        let others = landblocks.iter().copied().filter(|&id| id != home);
        let env_cells = (others.chain([home]).filter_map(|id| self.loaded.block(id)))
            .flat_map(|block| {
                block.content.env_cells_near(bounds.shifted(land::shift(home, block.content.id)))
            })
            .filter(|env_cell| env_cell.is_seen_outside || env_cell.id.landblock() == home)
            // No mover is ever in a room that has no portal.
            .filter(|env_cell| env_cell.id == seed || !env_cell.portals.is_empty())
            .collect();
        Some(Extent { home, shapes, polygons: OnceCell::new(), bounds, landblocks, env_cells })
    }

    /// The bounds of what is in a cell, if anything is.
    fn part_in(&self, extent: &Extent, cell: CellId) -> Option<Aabb> {
        let pieces: Vec<Polygon> = match self.loaded.cell(cell) {
            Some(Cell::EnvCell(..)) => {
                let env_cell = extent.env_cells.iter().find(|env_cell| env_cell.id == cell)?;
                extent.parts_within(&planes_of(env_cell, extent.home)).collect()
            }
            Some(Cell::Land(block)) if extent.landblocks.contains(&cell.landblock()) => {
                let shift = land::shift(cell.landblock(), extent.home);
                let above = |ground: [Vec3; 3]| planes_above(ground.map(|corner| corner + shift));
                self.in_the_open(extent, &block.content.terrain.triangles(cell).map(above))
            }
            None if !cell.is_indoor() && !extent.landblocks.is_empty() => {
                let near = land::corner(cell) + land::shift(cell.landblock(), extent.home);
                let far = near + land::CELL_SIDE;
                let sides = [(near, Vec3::X), (near, Vec3::Y), (far, -Vec3::X), (far, -Vec3::Y)];
                let column = sides.map(|(corner, inwards)| Plane::through(corner, inwards));
                self.in_the_open(extent, &[column])
            }
            _ => Vec::new(),
        };
        (!pieces.is_empty()).then(|| Aabb::around(pieces.into_iter().flatten()))
    }

    /// What is within one of these prisms, and in no room and no wall of a building.
    fn in_the_open(&self, extent: &Extent, prisms: &[[Plane; 4]]) -> Vec<Polygon> {
        let rooms = extent.env_cells.iter().map(|env_cell| planes_of(env_cell, extent.home));
        let rooms: SmallVec<[_; 4]> = rooms.collect();
        if extent.shapes.iter().all(|shape| rooms.iter().any(|room| is_inside(shape, room))) {
            return Vec::new();
        }
        let uncovered = |mut pieces: Vec<Polygon>| {
            for room in &rooms {
                pieces = pieces.into_iter().flat_map(|piece| without(piece, room)).collect();
            }
            for (shell, shift) in self.shells(&extent.landblocks, extent.home) {
                pieces =
                    pieces.into_iter().flat_map(|piece| outside(piece, shell, shift)).collect();
            }
            pieces
        };
        // Indoors, the six faces of its bounds settle what hundreds of polygons would.
        let cut =
            |face: Polygon| prisms.iter().filter_map(move |planes| within(&face, planes, DEPTH));
        if !rooms.is_empty() && uncovered(faces(&extent.bounds).flat_map(cut).collect()).is_empty()
        {
            return Vec::new();
        }
        uncovered(prisms.iter().flat_map(|planes| extent.parts_within(planes)).collect())
    }

    /// The buildings of these landblocks, each with what carries its frame into that of `home`.
    pub(super) fn shells(
        &self,
        landblocks: &[LandblockId],
        home: LandblockId,
    ) -> impl Iterator<Item = (&PosedTree, Vec3)> {
        landblocks.iter().filter_map(|&id| self.loaded.block(id)).flat_map(move |block| {
            block.shells().map(move |shell| (shell, land::shift(block.content.id, home)))
        })
    }
}

impl Extent<'_> {
    fn parts_within(&self, planes: &[Plane]) -> impl Iterator<Item = Polygon> {
        let may_reach = |shape: &PosedShape| planes.iter().all(|plane| shape.reach(plane) >= DEPTH);
        let polygons = self.shapes.iter().any(may_reach).then(|| {
            self.polygons
                .get_or_init(|| self.shapes.iter().flat_map(PosedShape::polygons).collect())
        });
        polygons.into_iter().flatten().filter_map(|polygon| within(polygon, planes, DEPTH))
    }
}

/// The first and the last column and row of land cells.
fn grid_under(home: LandblockId, bounds: &Aabb) -> [(i32, i32); 2] {
    [bounds.min, bounds.max].map(|corner| {
        let (column, row) = land::grid_at(home, corner);
        (column.clamp(0, 2047), row.clamp(0, 2047))
    })
}

fn land_under(home: LandblockId, bounds: &Aabb) -> impl Iterator<Item = CellId> + use<> {
    let [(west, south), (east, north)] = grid_under(home, bounds);
    (west..=east).flat_map(move |x| (south..=north).filter_map(move |y| CellId::from_grid(x, y)))
}

fn faces(bounds: &Aabb) -> impl Iterator<Item = Polygon> + use<> {
    let corners = bounds.corners();
    let faces =
        [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
    faces.into_iter().map(move |face| face.map(|index| corners[index]).into())
}

/// The space over a triangle whose corners run anticlockwise.
fn planes_above(ground @ [a, b, c]: [Vec3; 3]) -> [Plane; 4] {
    let side = |from: Vec3, to: Vec3| Plane::through(from, Vec3::Z.cross(to - from).normalize());
    [side(a, b), side(b, c), side(c, a), Plane::of_polygon(&ground)]
}

pub(super) fn planes_of(env_cell: &EnvCell, home: LandblockId) -> SmallVec<[Plane; 8]> {
    let origin = env_cell.frame.origin + land::shift(env_cell.id.landblock(), home);
    let carry = |plane: &Plane| {
        let normal = env_cell.frame.rotate(plane.normal);
        Plane { normal, d: plane.d - normal.dot(origin) }
    };
    env_cell.bounds().iter().map(carry).collect()
}

fn is_inside(shape: &PosedShape, room: &[Plane]) -> bool {
    room.iter().all(|plane| shape.reach(&plane.flipped()) <= DEPTH)
}

/// What is left of a polygon when a room is taken away.
fn without(mut polygon: Polygon, room: &[Plane]) -> Vec<Polygon> {
    if within(&polygon, room, -DEPTH).is_none() {
        return vec![polygon];
    }
    let cut_off = |plane: &Plane| {
        let outside = within(&polygon, &[plane.flipped()], DEPTH);
        polygon = within(&polygon, &[*plane], -DEPTH).unwrap_or_default();
        outside
    };
    room.iter().filter_map(cut_off).collect()
}

/// What is left of a polygon when a building's solid is taken away. `shift` carries the building
/// into the polygon's frame.
pub(super) fn outside(polygon: Polygon, shell: &PosedTree, shift: Vec3) -> Vec<Polygon> {
    let PosedTree { tree, frame, scale } = shell;
    let local: Polygon =
        polygon.iter().map(|&corner| frame.to_local(corner - shift) / *scale).collect();
    if !Aabb::around(local.iter().copied()).touches(tree.tight_bounds()) {
        return vec![polygon];
    }
    let carry = |piece: Polygon| piece.into_iter().map(|one| frame.to_outer(one * *scale) + shift);
    tree.not_solid(local, DEPTH).into_iter().map(|piece| carry(piece).collect()).collect()
}
