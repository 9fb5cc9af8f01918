//! One object in the world, and its shapes as they stand there.

use std::sync::OnceLock;

use crate::animation::Animator;
use crate::dynamics::Dynamics;
use crate::event::{Body, ContactState, Place, Traits};
use crate::geometry::{Aabb, Cylinder, Frame, Rotation, Sphere, Vec3, WideBox, vec3};
use crate::id::{CellId, LandblockId, MotionTableId, ObjectId, OwnerKey, State};
use crate::posed_shape::{PosedShape, PosedTree};
use crate::results::{Route, Shape};
use crate::rules::Rules;
use crate::shapes::{CollisionShapes, PartArray};

/// The foot of a mover whose Setup has no spheres. It is never scaled.
const STAND_IN: Sphere = Sphere { centre: vec3(0.0, 0.0, 0.1), radius: 0.1 };

/// What it takes to make a live object.
#[derive(Debug, Clone)]
pub struct Object {
    pub id: ObjectId,
    pub part_array: PartArray,
    pub traits: Traits,
    pub rotation: Rotation,
    pub dynamics: Dynamics,
    pub motion_table: Option<MotionTableId>,
}

impl Object {
    /// At rest, unturned, with no traits and no motion table.
    pub fn new(id: ObjectId, part_array: PartArray) -> Self {
        let (traits, rotation, dynamics) = Default::default();
        Self { id, part_array, traits, rotation, dynamics, motion_table: None }
    }
}

#[derive(Debug, Clone)]
pub struct Owner {
    pub key: OwnerKey,
    pub part_array: PartArray,
    pub collision: CollisionShapes,
    pub traits: Traits,
    /// The seed of its flood; `None` while it is out of the world.
    pub cell: Option<CellId>,
    /// In the frame of `cell`'s landblock.
    pub frame: Frame,
    pub contact_state: ContactState,
    pub dynamics: Dynamics,
    pub(super) motion_table: Option<MotionTableId>,
    /// Made at the first motion or tick, since most objects never get one.
    pub(super) animator: Option<Box<Animator>>,
    /// Its cells are the last cell list of a step, and not what a flood would give.
    pub(super) has_carried_cells: bool,
    /// Every cell of its floods so far, under `flood-list=accumulated`.
    pub(super) flooded_cells: Vec<CellId>,
    /// It moved to where no loaded cell is, and waits there for a load or a new position.
    pub(super) is_lost: bool,
    /// Orders the lost owners by when they became so.
    pub(super) arrival: u64,
    /// The landblocks whose loading floods it again.
    pub(super) awaits: Vec<LandblockId>,
    /// Posing waits until a mover comes within its rough bounds.
    pub(super) posed: OnceLock<Posed>,
}

/// An owner's shapes as a mover meets them.
#[derive(Debug, Clone)]
pub(super) struct Posed {
    pub shapes: Vec<PosedShape>,
    /// Outside these a mover may skip it unseen.
    pub bounds: WideBox,
    /// The same, for a mover that is not asking whether it is inside a tree.
    pub surface_bounds: WideBox,
}

/// Where an owner is, in or out of the world.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct OwnerPose {
    pub cell: Option<CellId>,
    pub origin: Vec3,
    pub rotation: Rotation,
    pub is_lost: bool,
}

impl Owner {
    pub(super) fn new(
        key: OwnerKey,
        part_array: PartArray,
        traits: Traits,
        frame: Frame,
        rules: &Rules,
    ) -> Self {
        Self {
            key,
            collision: CollisionShapes::new(&part_array, rules),
            part_array,
            traits,
            cell: None,
            frame,
            contact_state: ContactState::default(),
            dynamics: Dynamics::default(),
            motion_table: None,
            animator: None,
            has_carried_cells: false,
            flooded_cells: Vec::new(),
            is_lost: false,
            arrival: 0,
            awaits: Vec::new(),
            posed: OnceLock::new(),
        }
    }

    pub fn place(&self) -> Option<Place> {
        self.cell.map(|cell| Place { cell, origin: self.frame.origin })
    }

    #[inline]
    pub(super) fn pose(&self) -> OwnerPose {
        let Self { cell, is_lost, .. } = *self;
        OwnerPose { cell, origin: self.frame.origin, rotation: self.frame.rotation(), is_lost }
    }

    #[inline]
    pub(super) fn set_pose(&mut self, place: Place, rotation: Rotation) {
        self.frame = Frame::new(place.origin, rotation);
        (self.cell, self.is_lost) = (Some(place.cell), false);
    }

    /// Its last placement or move ended in no cell.
    pub fn is_lost(&self) -> bool {
        self.is_lost
    }

    /// How its present flood set was found.
    #[inline]
    pub fn route(&self) -> Route {
        if self.has_carried_cells { Route::Carried } else { self.collision.route }
    }

    /// What of it collides when it moves.
    pub fn body(&self) -> Body {
        let (model, scale) = (&self.part_array.model, self.part_array.scale);
        let sphere = |index: usize| model.spheres.get(index).map(|sphere| sphere.scaled(scale));
        Body {
            foot: sphere(0).unwrap_or(STAND_IN),
            head: sphere(1),
            step_up: model.step_up * scale,
            step_down: model.step_down * scale,
        }
    }

    /// Each shape of its inventory, at its present pose.
    pub fn posed_shapes(&self) -> impl Iterator<Item = PosedShape> {
        let mut trees = self.collision.trees.iter();
        self.collision.shapes.iter().filter_map(move |shape| {
            Some(match *shape {
                Shape::Sphere(sphere) => PosedShape::Sphere(Sphere {
                    centre: self.frame.to_outer(sphere.centre),
                    ..sphere
                }),
                Shape::Cylinder(cylinder) => PosedShape::Cylinder(Cylinder {
                    base: self.frame.to_outer(cylinder.base),
                    ..cylinder
                }),
                Shape::Bsp(shape) => PosedShape::Tree(PosedTree {
                    tree: trees.next()?.clone(),
                    frame: self.frame.child(shape.origin, shape.rotation),
                    scale: shape.scale,
                }),
            })
        })
    }

    /// Whether a walker who meets it is stopped. A hidden owner is not meant to be met.
    pub fn is_solid(&self) -> bool {
        let state = self.part_array.state;
        let is_intangible = state.has(State::ETHEREAL)
            && (state.has(State::IGNORE_COLLISIONS) || !state.has(State::STATIC));
        !(self.collision.shapes.is_empty()
            || is_intangible
            || state.has(State::MISSILE)
            || state.has(State::HIDDEN))
    }

    /// Whether a body that goes straight between two places comes nearer to its shapes than `share`
    /// of a sphere's radius. At 1 it touches them, and at a half it has gone into them.
    pub fn is_in_path(&self, body: &Body, [from, to]: [Place; 2], share: f32) -> bool {
        let Some(home) = self.cell.map(CellId::landblock) else { return false };
        let [from, to] = [from, to].map(|place| place.in_frame_of(home));
        std::iter::once(body.foot).chain(body.head).any(|Sphere { centre, radius }| {
            let margin = radius * share;
            let count = (from.distance(to) / margin.max(0.02)).ceil().clamp(1.0, 4096.0) as u16;
            let point = |n| from.lerp(to, f32::from(n) / f32::from(count)) + Vec3::Z * centre.z;
            let points: Vec<_> = (0..=count).map(point).collect();
            self.posed_shapes().any(|shape| shape.is_near(&points, margin))
        })
    }

    /// Nobody stands on the spheres of a creature or a missile.
    pub(super) fn is_creature_like(&self) -> bool {
        self.traits.contains(Traits::CREATURE) || self.part_array.state.has(State::MISSILE)
    }

    /// To be called whenever its pose or its shapes have changed. Gives its new rough bounds.
    #[inline(always)]
    pub(super) fn unpose(&mut self) -> WideBox {
        self.posed.take();
        self.collision.rough_bounds.at(&self.frame)
    }

    #[inline]
    pub(super) fn posed(&self, rules: &Rules) -> &Posed {
        self.posed.get_or_init(|| {
            let mut shapes = Vec::with_capacity(self.collision.shapes.len());
            shapes.extend(self.posed_shapes());
            let around = |bounds: fn(&PosedShape) -> Aabb| {
                if self.collision.counts_at_any_distance(rules) {
                    return Aabb::EVERYTHING.into();
                }
                shapes.iter().fold(Aabb::NOTHING, |all, shape| all.union(&bounds(shape))).into()
            };
            let (bounds, surface_bounds) =
                (around(PosedShape::bounds), around(PosedShape::surface_bounds));
            Posed { shapes, bounds, surface_bounds }
        })
    }
}
