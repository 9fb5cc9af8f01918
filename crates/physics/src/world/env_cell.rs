//! EnvCells: the rooms of buildings and dungeons.

use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::tree::corners;
use super::{BspTree, Landblock, PortalFilter, World, checked_frame, ensure_finite};
use crate::dat::{self, RecordId, Result};
use crate::geometry::{Aabb, EPSILON, Frame, Plane, Planes, Vec3, clipping};
use crate::id::{CellId, ObjectId};
use crate::rules::SealedRooms;

/// The portal flag that says that the polygon faces into its own cell.
const FACES_INWARD: u16 = 0x2;

/// The geometry that many rooms share, in a room's own space.
#[derive(Debug)]
pub(super) struct Structure {
    bounds: Vec<Plane>,
    wide_bounds: Planes,
    drawn: dat::Polygons,
    /// The index and the plane of each drawn polygon that is a portal.
    portal_faces: Vec<(usize, Plane)>,
    vertices: Vec<Vec3>,
    tree: BspTree,
    box_around: OnceLock<Aabb>,
}

#[derive(Debug)]
pub struct EnvCell {
    pub id: CellId,
    /// In its landblock's frame.
    pub frame: Frame,
    pub portals: Vec<Portal>,
    pub is_seen_outside: bool,
    /// The house that restricts entry.
    pub restriction: Option<ObjectId>,
    visible: Vec<u16>,
    structure: Arc<Structure>,
    portal_filter: OnceLock<PortalFilter>,
}

#[derive(Debug)]
pub struct Portal {
    /// In the room's space, positive beyond the portal. The polygon's edges never matter.
    pub outward: Plane,
    /// `None` for an exit to the outdoors.
    pub leads_to: Option<CellId>,
    /// Its index among [`EnvCell::faces`].
    pub face: usize,
    faces_inward: bool,
}

fn plane_of(face: usize, drawn: &dat::Polygons, vertices: &[Vec3]) -> Plane {
    let corners: SmallVec<[Vec3; 8]> =
        corners(drawn.get(face).unwrap_or_default(), vertices).collect();
    Plane::of_polygon(&corners)
}

impl Structure {
    /// The plane of a portal's polygon.
    fn outward(&self, face: usize, faces_inward: bool) -> Plane {
        let listed = self.portal_faces.iter().find(|listed| listed.0 == face);
        let plane = listed.map_or_else(|| plane_of(face, &self.drawn, &self.vertices), |one| one.1);
        if faces_inward { plane.flipped() } else { plane }
    }
}

impl Portal {
    /// False if its polygon is missing or has no area.
    #[inline]
    pub fn is_sound(&self) -> bool {
        self.outward.d.is_finite()
    }
}

impl EnvCell {
    /// The planes that bound it, in its own space, with the inside on their positive side.
    #[inline]
    pub fn bounds(&self) -> &[Plane] {
        &self.structure.bounds
    }

    /// Around the space within [`Self::bounds`], in its landblock's frame.
    pub fn outer_bounds(&self) -> Aabb {
        let Structure { bounds, box_around, .. } = &*self.structure;
        let own = box_around.get_or_init(|| Aabb::around(clipping::corners_within(bounds)));
        if bounds.is_empty() { Aabb::NOTHING } else { self.frame.refit(own) }
    }

    /// The same planes, to be measured four at a time.
    #[inline]
    pub fn wide_bounds(&self) -> &Planes {
        &self.structure.wide_bounds
    }

    /// `block` is its own landblock.
    #[inline]
    pub fn portal_filter(&self, block: &Landblock) -> &PortalFilter {
        self.portal_filter.get_or_init(|| PortalFilter::of_room(self, block))
    }

    /// Its floor and walls, in its own space.
    #[inline]
    pub fn tree(&self) -> &BspTree {
        &self.structure.tree
    }

    /// The vertices of each drawn polygon, portals included, in its own space.
    pub fn faces(&self) -> impl Iterator<Item = Vec<Vec3>> {
        self.structure
            .drawn
            .iter()
            .map(|numbers| corners(numbers, &self.structure.vertices).collect())
    }

    /// A portal's plane, as if the room had its portals in its structure's order.
    pub(crate) fn outward_by_index(&self, index: usize) -> Plane {
        let portal = &self.portals[index];
        match self.structure.portal_faces.get(index) {
            Some(&(face, _)) => self.structure.outward(face, portal.faces_inward),
            None => portal.outward,
        }
    }

    /// The rooms that can be seen from it, in stored order.
    pub fn visible(&self) -> impl Iterator<Item = CellId> {
        self.visible.iter().map(|&low| self.id.landblock().cell(low))
    }

    /// Whether it holds a point of its landblock's frame. A room with no portal holds none.
    #[inline]
    pub fn contains(&self, point: Vec3) -> bool {
        self.holds(point, SealedRooms::Empty)
    }

    /// [`Self::contains`], under any rule set.
    #[inline(always)]
    pub fn holds(&self, point: Vec3, sealed: SealedRooms) -> bool {
        let mut margins = self.wide_bounds().margins_of_point(self.frame.to_local(point), 0.0);
        (sealed == SealedRooms::Occupied || !self.portals.is_empty())
            && !margins.any(|margins| margins.any_below(-EPSILON))
    }
}

impl World {
    /// `None` if the world lacks its structure.
    pub(super) fn build_env_cell(
        &self,
        id: CellId,
        record: dat::EnvCell,
    ) -> Result<Option<EnvCell>> {
        let source = RecordId::cell(id.0);
        let structures = self.structures(record.environment)?;
        let Some(structure) =
            structures.and_then(|all| all.get(usize::from(record.structure)).cloned())
        else {
            let environment = RecordId::portal(record.environment);
            self.note_fault(format!(
                "{source} names structure {} of {environment}, which the world lacks",
                record.structure
            ));
            return Ok(None);
        };
        let portal = |portal: &dat::CellPortal| {
            let face = usize::from(portal.polygon);
            let faces_inward = portal.flags & FACES_INWARD != 0;
            Portal {
                outward: structure.outward(face, faces_inward),
                leads_to: (!portal.is_exit()).then(|| id.landblock().cell(portal.other_cell)),
                face,
                faces_inward,
            }
        };
        let mut portals: Vec<_> = record.portals.iter().map(portal).collect();
        if !portals.iter().all(Portal::is_sound) {
            self.note_fault(format!(
                "{source} has a portal whose polygon is missing or has no area"
            ));
        }
        for portal in
            portals.iter_mut().filter(|portal| portal.leads_to.is_some_and(|to| !to.is_indoor()))
        {
            self.note_fault(format!(
                "{source} has a portal to a land cell, which is taken for an exit"
            ));
            portal.leads_to = None;
        }
        Ok(Some(EnvCell {
            id,
            frame: checked_frame(source, &record.frame)?,
            portals,
            is_seen_outside: record.is_seen_outside(),
            restriction: record.restriction,
            visible: record.visible_cells,
            structure,
            portal_filter: OnceLock::new(),
        }))
    }

    fn structures(&self, environment: u32) -> Result<Option<Arc<[Arc<Structure>]>>> {
        let build = |stored: dat::CellStructure| {
            let vertices = stored.vertices.positions;
            let faces = stored.portal_polygons.iter().map(|&face| usize::from(face));
            let with_plane = |face| (face, plane_of(face, &stored.drawn_polygons, &vertices));
            Arc::new(Structure {
                portal_faces: faces.map(with_plane).collect(),
                wide_bounds: Planes::new(&stored.cell_tree.planes),
                bounds: stored.cell_tree.planes,
                drawn: stored.drawn_polygons,
                tree: BspTree::new(stored.physics_tree, stored.physics_polygons, vertices.clone()),
                vertices,
                box_around: OnceLock::new(),
            })
        };
        self.environments.get(environment, || {
            let record = self.archive.get::<dat::Environment>(environment)?;
            let structures = record.iter().flat_map(|record| &record.structures);
            let sums = structures.map(|stored| stored.vertices.positions.iter().sum::<Vec3>());
            ensure_finite(RecordId::portal(environment), sums.map(Vec3::element_sum))?;
            Ok(record.map(|record| record.structures.into_iter().map(build).collect()))
        })
    }
}
