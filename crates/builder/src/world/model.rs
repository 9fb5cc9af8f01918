//! GfxObjs, Setups and motion tables.

use floodmark_physics::dat::MAX_TREE_DEPTH;
use floodmark_physics::geometry::{Cylinder, Frame, Sphere, Vec3};
use floodmark_physics::id::{ModelId, MotionTableId};

use super::compact_list;
use super::mesh::{self, Polygon, Vertices};
use crate::bytes::{bytes, list, tag};

type EncodeTree = fn(&[Polygon], Sphere) -> Vec<u8>;

#[derive(Clone)]
pub struct Gfx {
    pub polygons: Vec<Polygon>,
    /// Of the root of each of its trees, and so its gate sphere.
    pub bounds: Sphere,
    pub degrade_table: Option<u32>,
    /// The root of its drawing tree is a leaf, which has no bounds.
    pub is_drawn_by_leaf: bool,
    physics_tree: Option<EncodeTree>,
}

impl Gfx {
    /// Any polygons, all in one open leaf.
    pub fn surfaces(polygons: Vec<Polygon>) -> Self {
        let bounds = mesh::bounds(&polygons);
        Self {
            polygons,
            bounds,
            degrade_table: None,
            is_drawn_by_leaf: false,
            physics_tree: Some(mesh::one_leaf),
        }
    }

    /// A convex solid with a real tree. Its faces look outwards.
    pub fn convex(faces: Vec<Polygon>) -> Self {
        Self { physics_tree: Some(mesh::solid_tree), ..Self::surfaces(faces) }
    }

    /// A solid box between two corners.
    pub fn solid(min: [f32; 3], max: [f32; 3]) -> Self {
        Self::convex(mesh::cuboid(min, max))
    }

    /// The same polygons in one open leaf, but for the last, which is in none.
    pub fn with_last_in_no_leaf(self) -> Self {
        let tree: EncodeTree = |all, bounds| mesh::one_leaf(&all[..all.len() - 1], bounds);
        Self { physics_tree: Some(tree), ..self }
    }

    /// The same polygons in one leaf that is solid, so that only its bounds keep a centre out.
    pub fn in_one_solid_leaf(self) -> Self {
        let tree: EncodeTree = |all, bounds| mesh::leaf(true, bounds, 0..all.len());
        Self { physics_tree: Some(tree), ..self }
    }

    /// The same polygons in one open leaf, under as many levels as a tree may have. Each splits at
    /// z = 0.45, so a sphere at that height has to try both sides of all.
    pub fn in_the_deepest_tree(self) -> Self {
        let tree: EncodeTree = |all, bounds| {
            let split = bytes![tag(b"BPnN"), Vec3::Z, -0.45].repeat(MAX_TREE_DEPTH - 1);
            let ending = bytes![mesh::one_leaf(&[], bounds), bounds].repeat(MAX_TREE_DEPTH - 1);
            bytes![split, mesh::one_leaf(all, bounds), ending]
        };
        Self { physics_tree: Some(tree), ..self }
    }

    /// The same, but only drawn.
    pub fn without_physics(self) -> Self {
        Self { physics_tree: None, ..self }
    }

    pub fn degrades_by(self, table: u32) -> Self {
        Self { degrade_table: Some(table), ..self }
    }

    pub(super) fn has_physics(&self) -> bool {
        self.physics_tree.is_some()
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let flags = u32::from(self.has_physics()) | 0x2 | self.degrade_table.map_or(0, |_| 0x8);
        let mut vertices = Vertices::default();
        let polygons = compact_list(vertices.polygons(&self.polygons));
        let physics =
            self.physics_tree.map(|tree| bytes![polygons, tree(&self.polygons, self.bounds)]);
        let drawn = list(0..self.polygons.len() as u16);
        let drawing = if self.is_drawn_by_leaf {
            bytes![polygons, tag(b"LEAF"), 0]
        } else {
            bytes![polygons, tag(b"BPOL"), [0xCDu8; 16], self.bounds, drawn]
        };
        bytes![flags, 0u8, vertices.encode(), physics, Vec3::ZERO, drawing, self.degrade_table]
    }
}

#[derive(Clone, Default)]
pub struct Setup {
    pub parts: Vec<ModelId>,
    /// Of a repeated key the last counts.
    pub placements: Vec<(u32, Vec<Frame>)>,
    pub default_scales: Vec<Vec3>,
    pub cylinders: Vec<Cylinder>,
    pub spheres: Vec<Sphere>,
    pub height: f32,
    pub radius: f32,
    pub step_up: f32,
    pub step_down: f32,
    pub sorting_sphere: Sphere,
    /// Flag 0x8, where it should not follow from the parts.
    pub claims_bsp: Option<bool>,
    /// Flag 0x4: it takes a move's rotation at once.
    pub turns_freely: bool,
    pub animation: Option<u32>,
    pub motion_table: Option<MotionTableId>,
    pub has_light: bool,
    pub script: u32,
}

impl Setup {
    pub const DEFAULT: u32 = 0;
    pub const RESTING: u32 = 0x65;

    /// Parts that all stand at the origin, in the Default placement.
    pub fn of(parts: impl IntoIterator<Item = ModelId>) -> Self {
        Self::posed(parts.into_iter().map(|part| (part, Frame::IDENTITY)))
    }

    /// Parts, each with its frame in the Default placement.
    pub fn posed(parts: impl IntoIterator<Item = (ModelId, Frame)>) -> Self {
        let (parts, frames) = parts.into_iter().unzip();
        Self { parts, placements: vec![(Self::DEFAULT, frames)], ..Self::default() }
    }

    /// The real human's spheres, height and steps.
    pub(super) fn human(body: ModelId) -> Self {
        Self { height: 1.835, radius: 0.48, ..Self::of([body]) }
            .sphere([0.0, 0.0, 0.475], 0.48)
            .sphere([0.0, 0.0, 1.35], 0.48)
            .sorting([0.0, 0.0, 0.92], 0.92)
            .steps(0.6, 1.5)
    }

    pub fn placement(mut self, key: u32, frames: &[Frame]) -> Self {
        self.placements.push((key, frames.to_vec()));
        self
    }

    pub fn scales(self, scales: &[[f32; 3]]) -> Self {
        Self { default_scales: scales.iter().copied().map(Vec3::from).collect(), ..self }
    }

    pub fn cylinder(mut self, base: [f32; 3], radius: f32, height: f32) -> Self {
        self.cylinders.push(Cylinder { base: base.into(), radius, height });
        self
    }

    pub fn sphere(mut self, centre: [f32; 3], radius: f32) -> Self {
        self.spheres.push(Sphere { centre: centre.into(), radius });
        self
    }

    pub fn sorting(self, centre: [f32; 3], radius: f32) -> Self {
        Self { sorting_sphere: Sphere { centre: centre.into(), radius }, ..self }
    }

    pub fn steps(self, step_up: f32, step_down: f32) -> Self {
        Self { step_up, step_down, ..self }
    }

    pub fn animated_by(self, animation: u32) -> Self {
        Self { animation: Some(animation), ..self }
    }

    pub fn moved_by(self, table: MotionTableId) -> Self {
        Self { motion_table: Some(table), ..self }
    }

    pub(super) fn encode(&self, has_bsp_part: bool) -> Vec<u8> {
        let flags = u32::from(!self.default_scales.is_empty()) << 1
            | u32::from(self.turns_freely) << 2
            | u32::from(self.claims_bsp.unwrap_or(has_bsp_part)) << 3;
        let (no_holding_locations, no_connection_points, no_hooks) = (0, 0, 0);
        bytes![
            flags,
            list(self.parts.clone()),
            self.default_scales,
            no_holding_locations,
            no_connection_points,
            list(self.placements.iter().map(|placement| bytes![*placement, no_hooks])),
            list(self.cylinders.clone()),
            list(self.spheres.clone()),
            [self.height, self.radius, self.step_up, self.step_down],
            self.sorting_sphere,
            Sphere::default(),
            list(self.has_light.then(|| bytes![0, Frame::IDENTITY, u32::MAX, 100.0, 4.0, 0.0])),
            [
                self.animation.unwrap_or(0),
                self.script,
                self.motion_table.unwrap_or_default().0,
                0,
                0
            ],
        ]
    }
}
