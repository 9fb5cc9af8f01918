//! Owners as obstacles: who is exempt, which shapes are tested, and what is reported.

use super::primitives::Primitive;
use super::{FOOT, HEAD, InsertType, Pass, Transition, TransitionState};
use crate::behaviour::Behaviour::*;
use crate::event::Traits;
use crate::geometry::{Cylinder, Sphere, Vec3, WideBox};
use crate::id::{CellId, OwnerKey, State};
use crate::registry::{Shadow, Slot, in_test_order};
use crate::results::Shape;
use crate::rules::{EtherealStatics, MissileObstacle, Reach};
use crate::watch::{Obstacle, PassedOver, Watcher};
use crate::{Owner, PosedShape};

/// Added to the mover's bounds. It is far more than rounding can move a centre, even 100 km from
/// a landblock's corner, so skipping an owner that is clear of them never changes an answer.
const BOUNDS_PADDING: f32 = 0.05;
/// What acdream's reach filter allows beyond the two radii and the stride.
const REACH_SLACK: f32 = 2.0;

impl<'a, W: Watcher> Transition<'a, W> {
    /// Each owner that a cell lists, in order, until one objects.
    #[inline(always)]
    pub(super) fn find_obj_collisions(
        &mut self,
        cell: CellId,
        shadows: &[Shadow],
    ) -> TransitionState {
        if shadows.is_empty() {
            return TransitionState::Ok;
        }
        let (mut bounds, mut has_tested_one) = (self.bounds_in(cell), false);
        let mut shadows = in_test_order(shadows, self.rules().object_order);
        loop {
            let may_skip = W::SHORTCUTS && !self.lands_on_any_sphere();
            // The rough bounds only spare the posing. A watcher is told of every owner.
            let is_near =
                |shadow: &&Shadow| !may_skip || W::ON || !shadow.bounds.is_clear_of(&bounds);
            let Some(shadow) = shadows.find(is_near) else { return TransitionState::Ok };
            if shadow.owner == self.object.mover.slot {
                continue;
            }
            let owner = &self.around.owners[shadow.owner];
            if may_skip && self.bounds_of(owner, cell).is_clear_of(&bounds) {
                self.passed_over(cell, Obstacle::Owner(owner.key, None), PassedOver::OutOfTouch);
                continue;
            }
            self.watcher.note(RegistryOrder, std::mem::replace(&mut has_tested_one, true));
            let outcome = self.test_owner(cell, owner);
            if outcome != TransitionState::Ok {
                return outcome;
            }
            // A step up answers `Ok`, and has moved `check_pos`.
            bounds = self.bounds_in(cell);
        }
    }

    /// Whether the mover, standing where it is, overlaps an owner that is about to turn solid.
    pub fn stands_in(&mut self, owner: Slot) -> bool {
        self.path.insert_type = InsertType::Placement;
        let owner = &self.around.owners[owner];
        let state = owner.part_array.state.with(State::ETHEREAL, false);
        (state.has(State::STATIC) || !self.object.mover.state.has(State::ETHEREAL))
            && self.exemption(owner, state, false).is_none()
            && self.test_shapes(self.path.check_pos.id, owner, Pass::Placement)
                != TransitionState::Ok
    }

    /// Holds the foot and the head, in the frame of a cell's landblock.
    #[inline]
    fn bounds_in(&self, cell: CellId) -> WideBox {
        let bounds = WideBox::around(
            self.path.centres[FOOT],
            self.path.centres[HEAD],
            self.object.reach + BOUNDS_PADDING,
        );
        bounds.carried(self.path.check_pos.id.landblock(), cell.landblock())
    }

    /// Holds all of an owner that could object, in the frame of a cell's landblock.
    #[inline]
    fn bounds_of(&self, owner: &Owner, cell: CellId) -> WideBox {
        // Only the placement pass asks about a tree's solid leaves. Intangibles always get that.
        let is_by_touch = W::UNWATCHED_SHORTCUTS
            && self.path.insert_type == InsertType::Transition
            && !owner.part_array.state.has(State::ETHEREAL)
            && !self.object.mover.state.has(State::ETHEREAL);
        let posed = owner.posed(self.rules());
        let bounds = if is_by_touch { &posed.surface_bounds } else { &posed.bounds };
        bounds.carried(owner.cell.unwrap_or(cell).landblock(), cell.landblock())
    }

    #[inline(never)]
    fn test_owner(&mut self, cell: CellId, owner: &'a Owner) -> TransitionState {
        let is_static = owner.part_array.state.has(State::STATIC);
        let is_mover_ethereal = self.object.mover.state.has(State::ETHEREAL);
        let is_intangible = self
            .watcher
            .when(ObjectEthereal, owner.part_array.state.has(State::ETHEREAL))
            || (is_mover_ethereal
                && self.watcher.either(!is_static, ObjectEtherealMover, ObjectStaticStopsEthereal));
        let leaves_room = self.rules().ethereal_statics == EtherealStatics::Passed
            && is_static
            && is_intangible
            && self.path.insert_type == InsertType::Placement;
        let exemption = self.exemption(owner, owner.part_array.state, is_intangible);
        if let Some(why) = exemption.or(leaves_room.then_some(PassedOver::Intangible)) {
            self.passed_over(cell, Obstacle::Owner(owner.key, None), why);
            return TransitionState::Ok;
        }
        let outcome = self.test_shapes(
            cell,
            owner,
            if is_intangible { Pass::Placement } else { self.path.pass() },
        );
        if outcome == TransitionState::Ok || self.watcher.when(ObjectUnderfoot, self.path.step_down)
        {
            return outcome;
        }
        // Statics never enter `collide_objects`, so even an Ethereal one blocks.
        if self.watcher.either(is_static, ObjectStatic, ObjectHit) {
            return self.note_environment(outcome);
        }
        if let OwnerKey::Live(id) = owner.key
            && !self.collisions.collide_objects.contains(&id)
        {
            self.collisions.collide_objects.push(id);
        }
        if is_intangible {
            // This also clears a normal that another obstacle set.
            self.watcher
                .note(ObjectEtherealClearsNormal, self.collisions.collision_normal.is_some());
            self.collisions.collision_normal = None;
            return TransitionState::Ok;
        }
        outcome
    }

    #[inline]
    fn exemption(&self, owner: &Owner, state: State, is_intangible: bool) -> Option<PassedOver> {
        let mover = &self.object.mover;
        let (both, either) = (mover.traits & owner.traits, mover.traits | owner.traits);
        let players_collide = || {
            either.contains(Traits::IMPENETRABLE) || both.intersects(Traits::PK | Traits::PK_LITE)
        };
        let meets_missiles = self.rules().missile_obstacle == MissileObstacle::Players
            && mover.traits.contains(Traits::PLAYER);
        let missile_flies_through = || {
            let is_bystander = mover.aim.is_some() && owner.traits.contains(Traits::CREATURE);
            owner.key.is_live()
                && !self
                    .watcher
                    .when(MissileTarget, mover.aim.map(OwnerKey::Live) == Some(owner.key))
                && (self.watcher.when(MissileThroughEthereal, state.has(State::ETHEREAL))
                    || self.watcher.when(MissileThroughBystander, is_bystander))
        };
        if self.watcher.when(
            ObjectIgnoresCollisions,
            state.has(State::ETHEREAL) && state.has(State::IGNORE_COLLISIONS),
        ) {
            Some(PassedOver::IgnoresCollisions)
        } else if self.watcher.when(ObjectNoFloor, is_intangible && self.path.step_down) {
            Some(PassedOver::Intangible)
        } else if both.contains(Traits::PLAYER)
            && self.watcher.either(!players_collide(), ObjectFellowPlayer, ObjectPlayersCollide)
        {
            Some(PassedOver::FellowPlayer)
        } else if self
            .watcher
            .when(MissileBlocksNobody, state.has(State::MISSILE) && !meets_missiles)
        {
            Some(PassedOver::Missile)
        } else if mover.state.has(State::MISSILE) && missile_flies_through() {
            Some(PassedOver::NotTheTarget)
        } else {
            None
        }
    }

    /// The first shape that objects ends the owner's test.
    #[inline]
    fn test_shapes(&mut self, cell: CellId, owner: &'a Owner, pass: Pass) -> TransitionState {
        let Some(block) = owner.cell.map(CellId::landblock) else { return TransitionState::Ok };
        let rules = self.rules();
        for (index, solid) in owner.posed(rules).shapes.iter().enumerate() {
            let obstacle = Obstacle::Owner(owner.key, Some(index));
            let shift = self.path.shift_from(block);
            if rules.reach != Reach::None
                && self.is_out_of_reach(solid, &owner.collision.shapes[index], shift)
            {
                self.counts.reach_filtered += 1;
                self.passed_over(cell, obstacle, PassedOver::ReachFilter);
                continue;
            }
            let outcome = match *solid {
                PosedShape::Tree(ref part) => self.test_part(part, block, pass, true),
                _ if owner.collision.hides_primitives(rules) => {
                    self.counts.skipped_primitives += 1;
                    self.passed_over(cell, obstacle, PassedOver::PrimitiveUnderFlag);
                    continue;
                }
                PosedShape::Sphere(Sphere { centre, radius }) => self.intersects_sphere(
                    &Primitive { origin: centre + shift, radius, height: None },
                    owner,
                    pass,
                ),
                PosedShape::Cylinder(Cylinder { base, radius, height }) => {
                    let shape = Primitive { origin: base + shift, radius, height: Some(height) };
                    self.intersects_sphere(&shape, owner, pass)
                }
            };
            if self.met(cell, obstacle, pass, outcome) != TransitionState::Ok {
                self.watcher.note(ObjectLaterShape, index > 0);
                self.watcher.note(ObjectAcrossSeam, shift != Vec3::ZERO);
                return outcome;
            }
        }
        TransitionState::Ok
    }

    /// acdream's filter. Measured to a part's origin, it can cut a shape that is being touched.
    fn is_out_of_reach(&self, solid: &PosedShape, shape: &Shape, shift: Vec3) -> bool {
        let travel = self.path.travel_of(FOOT);
        let from = self.path.centre(FOOT) - travel - shift;
        let (offset, radius) = match (solid, shape) {
            (PosedShape::Tree(part), Shape::Bsp(shape)) => match self.rules().reach {
                Reach::BoundsCentre => {
                    (part.frame.to_outer(shape.bounds.centre) - from, shape.bounds.radius)
                }
                _ => (part.frame.origin - from, shape.bounds.radius),
            },
            (PosedShape::Cylinder(cylinder), _) => {
                ((cylinder.base - from).with_z(0.0), cylinder.radius)
            }
            (PosedShape::Sphere(sphere), _) => (sphere.centre - from, sphere.radius),
            (PosedShape::Tree(_), _) => return false,
        };
        offset.length() > self.object.radius + radius + travel.length() + REACH_SLACK
    }
}
