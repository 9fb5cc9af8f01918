//! `UpdateObjectInternal`: one physics frame of one object, and the events that set it going.

use std::sync::Arc;

use super::Space;
use super::listing::Cause;
use super::motion::Resolution;
use crate::Error;
use crate::animation::{Advance, AnimationFrame, Animator};
use crate::behaviour::Behaviour::*;
use crate::dat::DataError;
use crate::dynamics::is_tiny;
use crate::event::{Motion, Move, Tick, Velocity};
use crate::geometry::{Frame, Rotation, Vec3, unit};
use crate::id::State;
use crate::owner::Owner;
use crate::registry::Slot;
use crate::results::{Hits, Moved};
use crate::rules::{
    AimPitch, DefaultAnimation, EtherealHook, LostTick, Pose, Rules, Sleds, Spin, UnposedParts,
};
use crate::shapes::Playing;
use crate::watch::Watcher;
use crate::world::World;

impl<W: Watcher> Space<W> {
    pub fn set_velocity(&mut self, &Velocity { id, velocity, omega }: &Velocity) {
        if let Some(slot) = self.owners.slot(id.into()) {
            let owner = &mut self.owners[slot];
            owner.dynamics.set_velocity(velocity, omega, owner.part_array.state, &self.watcher);
        }
    }

    /// Performs a command. The parts keep their pose until the object is next given one.
    pub fn motion(&mut self, world: &World, motion: &Motion) -> Result<(), DataError> {
        let Some(slot) = self.owners.slot(motion.id.into()) else { return Ok(()) };
        self.owners[slot].animator(world, &self.rules)?.perform(world, motion, &self.watcher)
    }

    /// Advances an object, and gives its own values afterwards.
    pub fn tick(&mut self, world: &World, tick: &Tick) -> Result<Moved, Error> {
        let Some(slot) = self.owners.slot(tick.id.into()) else { return Ok(Moved::default()) };
        self.counts.ticks += 1;
        let owner = &mut self.owners[slot];
        let has_cell =
            !owner.is_lost && owner.cell.is_some_and(|cell| self.loaded.cell(cell).is_some());
        if self.watcher.when(TickFrozen, owner.part_array.state.has(State::FROZEN)) || !has_cell {
            owner.dynamics.is_awake = false;
        }
        self.watcher.note(TickAsleep, !owner.dynamics.is_awake);
        let hit = if owner.dynamics.is_awake {
            self.update_object(world, slot, tick)?
        } else {
            Hits::new()
        };
        let owner = &self.owners[slot];
        Ok(Moved {
            ok: true,
            place: owner.place().unwrap_or_default(),
            rotation: Some(owner.frame.rotation()),
            contact: owner.contact_state.contact,
            sliding: owner.contact_state.sliding,
            hit,
            velocity: Some(owner.dynamics.velocity),
            state: Some(owner.part_array.state),
            ..Moved::default()
        })
    }

    #[inline(never)]
    fn update_object(&mut self, world: &World, slot: Slot, tick: &Tick) -> Result<Hits, Error> {
        if self.watcher.when(AnimationTriesAgain, self.owners[slot].dynamics.waits_to_turn_solid) {
            self.set_ethereal(slot, false);
        }
        let owner = &mut self.owners[slot];
        let is_hidden = self.watcher.when(TickHidden, owner.part_array.state.has(State::HIDDEN));
        let animator = owner.animator(world, &self.rules)?;
        let may_sleep = !animator.has_motion_table();
        let mut is_still = false;
        let mut wanted = None;
        if !is_hidden {
            let advance = animator.advance(tick.dt, &self.watcher)?;
            let travel = owner.dynamics.integrate(
                tick.dt,
                owner.part_array.state,
                &owner.contact_state,
                &self.rules,
                &self.watcher,
            );
            is_still = travel.is_none();
            wanted = owner.wanted_pose(
                &advance,
                travel.unwrap_or_default(),
                tick.dt,
                &self.rules,
                &self.watcher,
            );
            // Quirk: the parts are not yet posed, so the hook sees them as the last tick left them.
            if let Some(is_ethereal) = advance.ethereal_hook
                && self.rules.ethereal_hook == EtherealHook::Run
                && self.watcher.when(
                    if is_ethereal { AnimationTurnsEthereal } else { AnimationTurnsSolid },
                    true,
                )
            {
                self.set_ethereal(slot, is_ethereal);
            }
        }
        let owner = &mut self.owners[slot];
        let has_body = !owner.part_array.model.spheres.is_empty();
        let is_at_rest = owner.contact_state.on_walkable && (is_still || !has_body);
        if is_at_rest && self.watcher.either(may_sleep, TickFallsAsleep, TickStaysAwake) {
            owner.dynamics.is_awake = false;
        }
        let (target, mut rotation) = wanted.unwrap_or((owner.frame.origin, owner.frame.rotation()));
        let way = target - owner.frame.origin;
        if !is_tiny(way) && self.watcher.either(has_body, TickMoves, TickNoBody) {
            rotation = owner.steered(rotation, way, &self.rules, &self.watcher);
            let step = Move {
                velocity: owner.dynamics.velocity,
                rotation: Some(rotation),
                derived: tick.derived,
                ..Move::new(tick.id, target)
            };
            match &mut self.resolve_step(slot, &step) {
                Ok(Resolution::Ended(end))
                    if end.has_cell || self.rules.lost_tick == LostTick::Leaves =>
                {
                    self.set_position_internal(
                        slot,
                        end,
                        &self.fallback_pose(slot),
                        Cause::Motion,
                    )?;
                    return Ok(std::mem::take(&mut end.collisions.collide_objects));
                }
                Ok(_) => {}
                Err(refusal) => return Err(refusal.clone().into()),
            }
        }
        // Quirk: only a write-back changes cells, so a door stays listed where it was flooded.
        let owner = &mut self.owners[slot];
        if self.watcher.when(TickTurnsInPlace, rotation != owner.frame.rotation()) {
            owner.frame = Frame::new(owner.frame.origin, rotation);
            self.update_bounds(slot);
        }
        self.update_parts(slot);
        Ok(Hits::new())
    }

    /// What an animation's hook does. An object turns solid only once nothing stands inside it.
    fn set_ethereal(&mut self, slot: Slot, is_ethereal: bool) {
        let is_obstructed = !is_ethereal && self.is_obstructed(slot);
        let must_wait = self.watcher.when(AnimationWaits, is_obstructed);
        let Owner { part_array, dynamics, .. } = &mut self.owners[slot];
        part_array.state = part_array.state.with(State::ETHEREAL, is_ethereal || must_wait);
        dynamics.waits_to_turn_solid = must_wait;
    }

    /// `CPartArray::UpdateParts`: gives the parts the current frame of the animation.
    #[inline(always)]
    pub(super) fn update_parts(&mut self, slot: Slot) {
        if self.owners[slot].has_new_frame() {
            self.take_animation_frame(slot);
        }
        if self.rules.unposed_parts == UnposedParts::Corner {
            self.leave_parts_at_corner(slot);
        }
    }

    /// Keeps the parts that have no frame at the landblock's corner, wherever their object goes.
    #[cold]
    fn leave_parts_at_corner(&mut self, slot: Slot) {
        let Owner { part_array, frame, .. } = &self.owners[slot];
        if let Some(corner) = part_array.corner_from(frame, &self.rules) {
            self.restyle(slot, |part_array| part_array.unposed_frame = corner);
        }
    }

    fn take_animation_frame(&mut self, slot: Slot) {
        let owner = &mut self.owners[slot];
        let frame = owner.animator.as_deref().and_then(Animator::frame);
        owner.part_array.playing = frame.map_or(Playing::Nothing, |(animation, number)| {
            Playing::Frame(AnimationFrame { animation: animation.clone(), number })
        });
        if self.rules.pose == Pose::Playing
            && self.watcher.when(AnimationPosesParts, owner.collision.follows_parts())
        {
            self.restyle(slot, |_| {});
        }
    }
}

impl Owner {
    #[inline(always)]
    pub(super) fn animator(
        &mut self,
        world: &World,
        rules: &Rules,
    ) -> Result<&mut Animator, DataError> {
        let animator = match self.animator.take() {
            Some(animator) => animator,
            None => {
                let default_animation = self.part_array.model.default_animation;
                let speed = f32::from(rules.default_animation == DefaultAnimation::Plays);
                Box::new(Animator::new(world, self.motion_table, default_animation, speed)?)
            }
        };
        Ok(self.animator.insert(animator))
    }

    /// Whether its animation is at another frame than its parts are.
    #[inline(always)]
    fn has_new_frame(&self) -> bool {
        let Some(animator) = &self.animator else { return false };
        match (animator.frame(), &self.part_array.playing) {
            (None, Playing::Nothing) => false,
            (Some((animation, number)), Playing::Frame(posed)) => {
                number != posed.number || !Arc::ptr_eq(animation, &posed.animation)
            }
            _ => true,
        }
    }

    /// Its pose after root motion, travel and spin. `None` if absurd data has made that no number.
    #[inline]
    fn wanted_pose(
        &self,
        advance: &Advance,
        travel: Vec3,
        dt: f32,
        rules: &Rules,
        watcher: &impl Watcher,
    ) -> Option<(Vec3, Rotation)> {
        let is_ignored = !self.contact_state.on_walkable && advance.offset != Vec3::ZERO;
        let scale =
            if watcher.when(AnimationInAir, is_ignored) { 0.0 } else { self.part_array.scale };
        watcher.note(TickSpin, self.dynamics.omega != Vec3::ZERO);
        let origin = self.frame.to_outer(advance.offset * scale) + travel;
        let (turned, turn) = (self.frame.rotation().after(advance.turn), self.dynamics.omega * dt);
        let rotation = match rules.spin {
            Spin::Axis => turned.turned_by(turn),
            Spin::Euler => turned.turned_by_euler_angles(turn),
        };
        (origin.is_finite() && rotation.is_finite()).then_some((origin, rotation))
    }

    /// A missile points along its way, and a sled faces where it slides.
    #[inline]
    fn steered(
        &self,
        rotation: Rotation,
        way: Vec3,
        rules: &Rules,
        watcher: &impl Watcher,
    ) -> Rotation {
        let (state, velocity) = (self.part_array.state, self.dynamics.velocity);
        let direction = if watcher.when(MissileAlignsPath, state.has(State::ALIGN_PATH)) {
            way
        } else if watcher.when(TickSledSteers, state.has(State::SLEDDING) && !is_tiny(velocity)) {
            let pitch = Frame::new(Vec3::ZERO, rotation).rotate(Vec3::Y).z;
            match rules.sleds {
                Sleds::Downhill => unit(velocity.with_z(0.0)).unwrap_or(Vec3::Y).with_z(pitch),
                Sleds::Level => velocity,
            }
        } else {
            return rotation;
        };
        Rotation::aimed_along(direction).map_or(rotation, |aimed| match rules.aim_pitch {
            AimPitch::X => aimed,
            AimPitch::Y => Rotation { x: aimed.y, y: aimed.x, ..aimed },
        })
    }
}
