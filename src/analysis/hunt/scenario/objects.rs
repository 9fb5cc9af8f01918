//! The objects of a case: movers, obstacles, and what a server may do to them.

use std::sync::Arc;

use floodmark_physics::event::{Event, MotionTable, PartSwap, Position, Spawn, Traits};
use floodmark_physics::geometry::{Rotation, Vec3};
use floodmark_physics::id::{ModelId, ObjectId, State};
use floodmark_physics::results::Shape;
use floodmark_physics::world::{FirstLevel, GfxObj, Setup};

use super::Scene;
use crate::analysis::geometry::{centre, outlines, round, towards};
use crate::analysis::hunt::models::Role;
use crate::analysis::hunt::sites::Kind;

const PLAYER: Traits = Traits::CREATURE.union(Traits::PLAYER);
const MISSILE: State = State(State::MISSILE.0 | State::ALIGN_PATH.0 | State::PATH_CLIPPED.0);

/// The chance in a hundred that each bit is the other way round from a new object's.
const MOVER_BITS: [(u32, State); 11] = [
    (22, State::EDGE_SLIDE),
    (10, State::GRAVITY),
    (5, State::ETHEREAL),
    (8, State::INELASTIC),
    (3, State::ALIGN_PATH),
    (2, State::HAS_PHYSICS_BSP),
    (2, State::REPORT_COLLISIONS),
    (1, State::PARTICLE_EMITTER),
    (1, State::STATIC),
    (1, State::FROZEN),
    (1, State::HIDDEN),
];
const OBSTACLE_BITS: [(u32, State); 9] = [
    (10, State::ETHEREAL),
    (8, State::IGNORE_COLLISIONS),
    (5, State::STATIC),
    (5, State::HAS_PHYSICS_BSP),
    (5, State::REPORT_AS_ENVIRONMENT),
    (4, State::HIDDEN),
    (3, State::MISSILE),
    (2, State::REPORT_COLLISIONS),
    (2, State::PARTICLE_EMITTER),
];

/// In degrees. A mover that leans farther has its head in the ground, as none does in the game.
pub(super) const MOST_LEAN: f32 = 30.0;

/// A mover that has not been spawned yet.
pub(super) struct Mover {
    pub spawn: Spawn,
    /// Of its foot.
    pub radius: f32,
    /// From its origin up to the centre of the sphere that is to meet the aim.
    pub height: f32,
}

fn noun(shape: &Shape) -> &'static str {
    match shape {
        Shape::Bsp(_) => "BSP object",
        Shape::Cylinder(_) => "cylinder",
        Shape::Sphere(_) => "sphere",
    }
}

impl Scene<'_, '_> {
    /// `None` leaves a new object's.
    fn state(&mut self, setup: &Setup, bits: &[(u32, State)], more: State) -> Option<State> {
        let fresh = State::FRESH.with(State::HAS_PHYSICS_BSP, setup.has_bsp_part());
        let flipped =
            bits.iter().filter(|bit| self.dice.percent(bit.0)).fold(0, |all, bit| all | bit.1.0);
        Some(State(fresh.0 ^ flipped | more.0)).filter(|&state| state != fresh)
    }

    fn scale(&mut self, percent: u32) -> f32 {
        match self.dice.weighted(&[(100 - percent as usize, 0), (percent as usize, 1), (1, 2)]) {
            0 => 1.0,
            1 => round(self.dice.magnitude(0.4, 2.5), 2),
            _ => round(self.dice.magnitude(0.15, 10.0), 2),
        }
    }

    fn player(&mut self) -> Traits {
        let more = [
            (25, Traits::PK),
            (25, Traits::PK_LITE),
            (10, Traits::IMPENETRABLE),
            (12, Traits::BYPASS),
        ];
        more.into_iter().filter(|one| self.dice.percent(one.0)).fold(PLAYER, |all, one| all | one.1)
    }

    /// A corpse or a chest is no creature, and a server could not make one that is both.
    pub(super) fn sometimes_as_sent(&mut self, spawn: &mut Spawn, percent: u32) {
        if self.dice.percent(percent) {
            spawn.traits = Traits::AS_SENT;
        }
    }

    pub(super) fn mover(&mut self, missile_percent: u32) -> Option<Mover> {
        let role = self.dice.weighted(&[(85, Role::Walker), (10, Role::Spheres), (5, Role::Any)]);
        let setup =
            self.models.pick(role, self.dice).or_else(|| self.models.pick(Role::Any, self.dice))?;
        let is_missile = self.dice.percent(missile_percent);
        let meets_player = self
            .obstacles
            .iter()
            .filter_map(|&id| self.run.owner(id))
            .any(|one| one.traits.contains(Traits::PLAYER));
        let is_player =
            !is_missile && (self.kind == Kind::House || meets_player || self.dice.percent(10));
        let spawn = Spawn {
            state: self.state(setup, &MOVER_BITS, if is_missile { MISSILE } else { State(0) }),
            traits: if is_player { self.player() } else { Traits::empty() },
            scale: self.scale(22),
            rotation: if self.dice.percent(35) {
                self.dice.rotation(12, if is_missile { 90.0 } else { MOST_LEAN })
            } else {
                Rotation::IDENTITY
            },
            motion_table: if self.dice.percent(70) && setup.default_motion_table.is_some() {
                MotionTable::None
            } else {
                MotionTable::OfSetup
            },
            ..Spawn::new(self.new_id(), setup.id, None)
        };
        self.who = match (is_missile, is_player, setup.spheres.len()) {
            (true, ..) => "a missile",
            (_, true, _) => "a player",
            (.., 0) => "a bodiless mover",
            (.., 1) => "a one-sphere mover",
            _ => "a two-sphere mover",
        };
        let sphere =
            |index: usize| setup.spheres.get(index).map(|sphere| sphere.scaled(spawn.scale));
        let meeting = sphere(usize::from(self.dice.percent(25))).or(sphere(0));
        let radius = sphere(0).map_or(0.1, |foot| foot.radius);
        (radius > 0.03).then(|| Mover {
            radius,
            height: meeting.map_or(0.1, |one| one.centre.z),
            spawn,
        })
    }

    /// An object of any look, not yet in the world.
    pub(super) fn object(&mut self, role: Role) -> Option<Spawn> {
        let setup = self.models.pick(role, self.dice)?;
        let mut spawn = Spawn {
            state: self.state(setup, &OBSTACLE_BITS, State(0)),
            scale: self.scale(40),
            rotation: if self.dice.percent(70) {
                self.dice.rotation(25, 90.0)
            } else {
                Rotation::IDENTITY
            },
            ..Spawn::new(self.new_id(), setup.id, None)
        };
        spawn.traits = match self.dice.weighted(&[
            (70, 0),
            (12, 1),
            (if role == Role::Walker { 150 } else { 0 }, 2),
        ]) {
            0 => Traits::empty(),
            1 => Traits::CREATURE,
            _ => self.player(),
        };
        if role == Role::Any {
            self.sometimes_as_sent(&mut spawn, 6);
            spawn.parts = if self.dice.percent(12) { self.swaps(setup.id) } else { Vec::new() };
            spawn.placement = self.placement(setup.id).unwrap_or(spawn.placement);
            // Which level gives a bare part its sorting sphere is not known.
            let is_plain = |part: &&Arc<GfxObj>| matches!(part.first_level, FirstLevel::Same);
            let bare_part =
                setup.parts.iter().flatten().find(is_plain).filter(|_| self.dice.percent(3));
            spawn.setup = bare_part.map_or(setup.id, |part| part.id);
        }
        Some(spawn)
    }

    fn swaps(&mut self, of: ModelId) -> Vec<PartSwap> {
        let slots = self.world.model(of).ok().flatten().map_or(1, |setup| setup.parts.len());
        let count = 1 + self.dice.below(2);
        let mut swap = || {
            let role = self.dice.weighted(&[(2, Role::Tree), (1, Role::Any)]);
            let donor = self.models.pick(role, self.dice)?;
            let model = self.dice.pick(&donor.parts)?.as_ref()?.id;
            Some(PartSwap { index: self.dice.below(slots) as u32, model })
        };
        (0..count).filter_map(|_| swap()).collect()
    }

    fn placement(&mut self, of: ModelId) -> Option<u32> {
        let setup = self.world.model(of).ok()??;
        let key = match self.dice.percent(4) {
            true => Some(7),
            false => self
                .dice
                .pick(&setup.placements)
                .map(|one| one.0)
                .filter(|_| setup.placements.len() > 1),
        };
        key.filter(|key| self.dice.percent(60) && !setup.damaged_placements.contains(key))
    }

    /// Stands obstacles by the aim, and aims at the first instead.
    pub(super) fn stand_obstacles(&mut self) -> Option<()> {
        let is_bare = matches!(self.kind, Kind::Ground | Kind::Floor);
        let weights = if is_bare { [20, 55, 17, 8] } else { [75, 20, 4, 1] };
        let count = self.dice.weighted(&[0, 1, 2, 3].map(|count| (weights[count], count)));
        for _ in 0..count {
            let roles =
                [(3, Role::Spheres), (4, Role::Cylinders), (4, Role::Tree), (1, Role::Walker)];
            let role = self.dice.weighted(&roles);
            let spawn = self.object(role)?;
            self.stand(spawn)?;
        }
        if let Some(&id) = self.dice.pick(&self.obstacles)
            && self.dice.percent(12 * count as u32)
        {
            self.update(id)?;
        }
        Some(())
    }

    /// On the ground, sunk until it is a step, or raised until it hangs over one.
    pub(super) fn stand(&mut self, mut spawn: Spawn) -> Option<()> {
        let beside = towards(self.dice.heading()) * self.dice.between(0.2, 1.6);
        let is_first = self.obstacles.is_empty();
        let ground = self.ground(self.aim + if is_first { Vec3::ZERO } else { beside })?;
        spawn.place = Some(self.place(ground)?);
        let corners = self.run.try_out(spawn.clone().into(), outlines)?;
        let top = corners.iter().flatten().map(|corner| corner.z - ground.z).fold(0.0, f32::max);
        let lifts =
            [(5, 0.0), (4, self.dice.magnitude(0.03, 1.3) - top), (2, self.dice.between(0.2, 2.0))];
        let lift = self.dice.weighted(&lifts);
        spawn.place = spawn.place.map(|mut place| {
            place.origin.z = round(place.origin.z + lift, super::DECIMALS);
            place
        });
        let (id, shift) =
            (spawn.id, spawn.place?.in_frame_of(self.site.block.id) - spawn.place?.origin);
        let looks =
            [(spawn.scale != 1.0, "scaled "), (spawn.rotation != Rotation::IDENTITY, "turned ")];
        self.add(spawn)?;
        self.obstacles.push(id);
        if !is_first {
            return Some(());
        }
        let owner = self.run.owner(id)?;
        let mut reachable = outlines(owner);
        reachable.retain(|outline| outline.iter().any(|corner| corner.z > ground.z));
        let kind = owner.collision.shapes.first().map_or("shapeless object", noun);
        let looks: String =
            looks.into_iter().filter_map(|(has, word)| has.then_some(word)).collect();
        self.target = format!("a {looks}{kind} by {}", self.kind.words());
        if let Some(outline) = self.dice.pick(&reachable) {
            (self.aim, self.middle) =
                (self.dice.point_of(outline) + shift, centre(outline) + shift);
            self.aim.z = self.aim.z.max(ground.z);
        }
        Some(())
    }

    /// One of the things that a server says of an object after it has made it.
    pub(super) fn update(&mut self, id: ObjectId) -> Option<()> {
        let Some(owner) = self.run.owner(id) else { return Some(()) };
        let (model, state) = (owner.part_array.model.id, owner.part_array.state);
        let is_as_sent = owner.traits.contains(Traits::AS_SENT);
        let origin = owner.place().map_or(self.aim, |place| place.in_frame_of(self.site.block.id));
        let reach = self.dice.magnitude(0.1, 3.0);
        let nearby = origin + self.dice.offset(reach).with_z(0.0);
        let event = match self.dice.weighted(&[(8, 0), (5, 1), (3, 2), (2, 3), (2, 4), (1, 5)]) {
            0 => Event::from(Position {
                rotation: self.dice.percent(40).then(|| self.dice.rotation(25, 90.0)),
                placement: self.placement(model),
                search: is_as_sent || self.dice.percent(10),
                ..Position::new(id, self.place(nearby)?)
            }),
            1 => {
                let bits = [OBSTACLE_BITS.as_slice(), &MOVER_BITS].concat();
                Event::State(id, State(state.0 ^ self.dice.pick(&bits)?.1.0))
            }
            2 => Event::Appearance(
                id,
                if self.dice.percent(85) { self.swaps(model) } else { Vec::new() },
            ),
            3 => Event::Withdraw(id),
            4 => Event::Despawn(id),
            _ => Spawn { id, place: Some(self.place(nearby)?), ..self.object(Role::Any)? }.into(),
        };
        self.add(event)
    }

    /// The house that restricts the cell, most of the time.
    pub(super) fn house(&mut self) -> Option<()> {
        let Some(id) = self.feature.house.filter(|_| self.dice.percent(75)) else {
            return Some(());
        };
        let traits = if self.dice.percent(60) { Traits::BARRED } else { Traits::empty() };
        let setup = self.models.pick(Role::Spheres, self.dice)?.id;
        self.add(Spawn { traits, ..Spawn::new(id, setup, None) })
    }
}
