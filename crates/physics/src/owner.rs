//! One object in the world, and its shapes as they stand there.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::animation::Animator;
use crate::dynamics::Dynamics;
use crate::event::{Body, ContactState, Place, Traits};
use crate::geometry::{Aabb, Cylinder, EPSILON, Frame, Rotation, Sphere, Vec3, vec3};
use crate::id::{CellId, LandblockId, MotionTableId, ObjectId, OwnerKey, State};
use crate::results::{Route, Shape};
use crate::rules::{QueryDispatch, Reach, Rules};
use crate::shapes::{CollisionShapes, PartArray};
use crate::world::BspTree;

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
    pub(super) awaits: SmallVec<[LandblockId; 4]>,
    /// Its shapes as a mover meets them. Posing waits until there is a mover.
    pub(super) posed_shapes: Vec<PosedShape>,
}

/// Where an owner is, in or out of the world.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct OwnerPose {
    pub cell: Option<CellId>,
    pub origin: Vec3,
    pub rotation: Rotation,
    pub is_lost: bool,
}

/// A shape in the frame of its owner's landblock.
#[derive(Debug, Clone)]
pub enum PosedShape {
    Tree(PosedTree),
    Cylinder(Cylinder),
    Sphere(Sphere),
}

#[derive(Debug, Clone)]
pub struct PosedTree {
    pub tree: Arc<BspTree>,
    pub frame: Frame,
    pub scale: f32,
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
            awaits: SmallVec::new(),
            posed_shapes: Vec::new(),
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

    /// Nobody stands on the spheres of a creature or a missile.
    pub(super) fn is_creature_like(&self) -> bool {
        self.traits.contains(Traits::CREATURE) || self.part_array.state.has(State::MISSILE)
    }

    /// Whether movers pass over its cylinders and spheres.
    #[inline]
    pub(super) fn hides_primitives(&self, rules: &Rules) -> bool {
        self.collision.flag && rules.query_dispatch == QueryDispatch::Flag
    }

    /// Poses its shapes, and gives the bounds outside which a mover may skip it unseen.
    pub(super) fn pose_shapes(&mut self, rules: &Rules) -> Aabb {
        let mut posed_shapes = std::mem::take(&mut self.posed_shapes);
        posed_shapes.clear();
        posed_shapes.extend(self.posed_shapes());
        self.posed_shapes = posed_shapes;

        // Shapes that a rule passes over are counted at any distance, as the builds that have
        // those rules count them.
        let has_primitive =
            self.posed_shapes.iter().any(|solid| !matches!(solid, PosedShape::Tree(_)));
        if rules.reach != Reach::None || (has_primitive && self.hides_primitives(rules)) {
            return Aabb::EVERYTHING;
        }
        self.posed_shapes.iter().fold(Aabb::NOTHING, |bounds, solid| bounds.union(&solid.bounds()))
    }
}

impl PosedShape {
    /// A mover whose spheres' bounds are clear of these gets no answer but Clear from the shape.
    pub fn bounds(&self) -> Aabb {
        match self {
            Self::Sphere(sphere) => Aabb::cube(sphere.centre, sphere.radius.abs()),
            Self::Cylinder(Cylinder { base, radius, height }) => {
                let reach = vec3(radius.abs(), radius.abs(), 0.0);
                Aabb { min: base - reach, max: base + reach + Vec3::Z * height.max(0.0) }
            }
            Self::Tree(PosedTree { tree, frame, scale }) => {
                // The game's gate on the root sphere allows EPSILON on a squared length.
                let radius = (tree.bounds().radius.abs() + EPSILON.sqrt()) * scale;
                Aabb::cube(frame.to_outer(tree.bounds().centre * *scale), radius)
            }
        }
    }
}
