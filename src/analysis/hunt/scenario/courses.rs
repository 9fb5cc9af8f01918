//! What can happen in a case: each course is a few events that make for the aim.

use std::collections::BTreeSet;

use floodmark_physics::event::{
    Body, Event, Motion, Move, Place, Position, Spawn, Start, Tick, Velocity,
};
use floodmark_physics::geometry::{Vec3, unit};
use floodmark_physics::id::{Command, LandblockId, ObjectId, State};

use super::objects::{MOST_LEAN, Mover};
use super::{DECIMALS, Scene};
use crate::analysis::geometry::{round, round_vector, towards};
use crate::analysis::hunt::models::Role;

/// The bit that makes a command a substate. A table spells out only those that a link leads to.
const SUBSTATE: u32 = 0x4000_0000;

type Course<'a, 'w> = fn(&mut Scene<'a, 'w>) -> Option<()>;

impl<'a, 'w> Scene<'a, 'w> {
    pub(super) fn any_course(&mut self) -> Option<()> {
        let courses: [(usize, Course); 7] = [
            (34, Self::walk),
            (15, Self::leap),
            (9, Self::throw),
            (7, Self::shove),
            (11, Self::arrive),
            (19, Self::flood),
            (5, Self::animate),
        ];
        self.dice.weighted(&courses)(self)
    }

    /// An object appears, and is changed.
    fn flood(&mut self) -> Option<()> {
        (self.who, self.does) = ("an object", "stands by");
        let reach = self.dice.magnitude(0.3, 5.0);
        let near = self.aim + self.dice.offset(reach);
        let origin = if self.dice.percent(70) { self.ground(near)? } else { near };
        let spawn = Spawn { place: Some(self.place(origin)?), ..self.object(Role::Any)? };
        let id = spawn.id;
        self.add(spawn)?;
        (0..self.dice.weighted(&[(5, 0), (2, 1), (2, 2), (1, 3)])).try_for_each(|_| self.update(id))
    }

    fn walk(&mut self) -> Option<()> {
        self.house()?;
        self.stand_obstacles()?;
        let mover = self.mover(3)?;
        self.does = "walks at";
        self.walk_with(mover)
    }

    /// Where a mover starts on its feet: beside the aim, or on top of it.
    fn start_beside(&mut self, radius: f32) -> Option<Vec3> {
        let inward = unit((self.middle - self.aim).with_z(0.0)).filter(|_| self.dice.percent(30));
        let distance = self.dice.between(0.0, 1.0);
        match inward {
            Some(inward) => {
                let start =
                    self.aim + inward * distance + self.dice.offset(distance * 0.7).with_z(0.0);
                Some(start.with_z(self.aim.z.max(self.middle.z.min(self.aim.z + distance))))
            }
            None => {
                let away = towards(self.dice.heading());
                self.ground(self.aim + away * (radius + distance))
            }
        }
    }

    /// Spawns a mover on its feet: by the placement search, by a short fall, or by `from` in its
    /// first move, which is then given. So an engine that lacks one of them still gets to walk.
    fn stand_up(&mut self, mut spawn: Spawn, origin: Vec3) -> Option<Option<Start>> {
        let (id, place) = (spawn.id, self.place(origin + Vec3::Z * 0.1)?);
        spawn.place = Some(place);
        match self.dice.weighted(&[(5, 0), (2, 1), (2, 2)]) {
            0 => self.add(Spawn { search: true, ..spawn })?,
            1 => {
                self.add(spawn)?;
                self.add(Move::new(id, round_vector(place.origin - Vec3::Z * 0.3, DECIMALS)))?;
            }
            _ => {
                let placed = Spawn { search: true, ..spawn.clone() }.into();
                let (place, mut footing) =
                    self.run.try_out(placed, |owner| (owner.place(), owner.contact_state))?;
                let place = place.map(|mut place| {
                    place.origin = round_vector(place.origin, DECIMALS + 1);
                    place
                })?;
                footing.contact = footing.contact.filter(|_| self.dice.percent(90));
                footing.stall =
                    if self.dice.percent(10) { 1 + self.dice.below(2) as u8 } else { 0 };
                footing.sliding =
                    self.dice.percent(10).then(|| round_vector(towards(self.dice.heading()), 4));
                self.add(Spawn { place: Some(place), ..spawn })?;
                return Some(Some(Start { place, rotation: None, footing }));
            }
        }
        Some(None)
    }

    fn walk_with(&mut self, Mover { spawn, radius, .. }: Mover) -> Option<()> {
        let (id, start) = (spawn.id, self.start_beside(radius)?);
        let mut from = self.stand_up(spawn, start)?;
        let way = (self.aim - start).with_z(0.0);
        let mut heading = libm::atan2f(way.x, way.y).to_degrees() + self.dice.within(30.0);
        let mut length = way.length() + self.dice.between(-radius, 0.8).max(0.05);
        for _ in 0..=self.dice.weighted(&[(4, 0), (4, 1), (2, 2), (1, 3)]) {
            let is_in_air = from.is_none() && self.run.owner(id)?.contact_state.contact.is_none();
            let jumps = self.dice.percent(6);
            let rise = match () {
                () if jumps => self.dice.between(-0.1, 0.8),
                () if is_in_air || self.dice.percent(8) => -self.dice.between(0.0, 1.0),
                () => 0.0,
            };
            let way = towards(heading) * length + Vec3::Z * rise;
            let velocity = if jumps || self.dice.percent(8) {
                way.with_z(rise.abs()) * 4.0
            } else {
                Vec3::ZERO
            };
            self.step(id, way, velocity, from.take())?;
            let swing = self.dice.weighted(&[(3, 10.0), (3, 60.0), (2, 180.0)]);
            (heading, length) = (heading + self.dice.within(swing), self.dice.magnitude(0.05, 2.0));
        }
        Some(())
    }

    fn step(&mut self, id: ObjectId, way: Vec3, velocity: Vec3, from: Option<Start>) -> Option<()> {
        let owner = self.run.owner(id)?;
        let start =
            from.map(|from| from.place).or(owner.place()).map_or(self.aim, |place| place.origin);
        let (is_missile, body) = (owner.part_array.state.has(State::MISSILE), owner.body());
        let step = Move {
            velocity: round_vector(velocity, 2),
            rotation: self.dice.percent(8).then(|| self.dice.rotation(15, MOST_LEAN)),
            aim: self
                .dice
                .pick(&self.obstacles)
                .copied()
                .filter(|_| is_missile && self.dice.percent(50)),
            body: self.dice.percent(2).then(|| Body {
                step_up: round(self.dice.magnitude(0.05, 1.5), 2),
                step_down: round(self.dice.magnitude(0.05, 2.0), 2),
                head: body.head.filter(|_| self.dice.percent(60)),
                ..body
            }),
            from,
            ..Move::new(id, round_vector(start + way, DECIMALS))
        };
        self.add(step)
    }

    /// A start in the air, and the way from there to a little past the aim.
    fn approach(&mut self, mover: &Mover) -> (Vec3, Vec3) {
        let climbs = [
            (6, self.dice.between(15.0, 89.0)),
            (3, self.dice.within(15.0)),
            (1, 0.0),
            (2, -self.dice.between(10.0, 80.0)),
        ];
        let (sin, cos) = libm::sincosf(self.dice.weighted(&climbs).to_radians());
        let back = towards(self.dice.heading()) * cos + Vec3::Z * sin;
        let distance = mover.radius + self.dice.between(0.05, 1.2);
        let start = self.aim + back * distance + self.dice.offset(mover.radius * 0.6)
            - Vec3::Z * mover.height;
        let floor = self.ground(start).map_or(start.z, |ground| ground.z + 0.03);
        (
            start.with_z(start.z.max(floor)),
            -back * (distance + self.dice.between(-mover.radius, 0.5)),
        )
    }

    fn leap(&mut self) -> Option<()> {
        self.stand_obstacles()?;
        let mover = self.mover(18)?;
        self.does = "flies at";
        let (id, (start, mut way)) = (mover.spawn.id, self.approach(&mover));
        let place = Some(self.place(start)?);
        self.add(Spawn { place, ..mover.spawn })?;
        // Falling again and again is what stalls a mover that is wedged.
        let keeps_falling = self.dice.percent(25);
        for _ in 0..if keeps_falling { 4 } else { 1 + self.dice.below(3) } {
            self.step(id, way, way * 5.0, None)?;
            let fall = Vec3::Z * self.dice.between(0.0, 0.6);
            way = if keeps_falling { -fall } else { way * 0.5 + self.dice.offset(0.3) - fall };
        }
        Some(())
    }

    fn dynamic(&mut self, spawn: Spawn) -> Spawn {
        Spawn {
            friction: self.dice.percent(35).then(|| round(self.dice.between(-0.05, 1.1), 2)),
            elasticity: self.dice.percent(35).then(|| round(self.dice.between(-0.02, 0.2), 2)),
            ..spawn
        }
    }

    fn spin(&mut self) -> Vec3 {
        if self.dice.percent(25) { round_vector(self.dice.offset(4.0), 1) } else { Vec3::ZERO }
    }

    fn dt(&mut self) -> f32 {
        round(self.dice.magnitude(0.02, 0.2), 3)
    }

    fn ticks(&mut self, id: ObjectId, dt: f32, most: usize) -> Option<()> {
        for _ in 0..=self.dice.below(most) {
            if self.dice.percent(4) {
                self.update(id)?;
            }
            self.add(Tick::new(id, dt))?;
        }
        Some(())
    }

    fn throw(&mut self) -> Option<()> {
        self.stand_obstacles()?;
        let mover = self.mover(35)?;
        self.does = "is thrown at";
        let (id, (start, way), dt) = (mover.spawn.id, self.approach(&mover), self.dt());
        let speeds = [
            (16, way / (dt * self.dice.between(0.7, 3.0))),
            (2, Vec3::ZERO),
            (2, self.dice.offset(0.4)),
        ];
        let (velocity, omega) = (round_vector(self.dice.weighted(&speeds), 2), self.spin());
        let spawn =
            Spawn { place: Some(self.place(start)?), velocity, omega, ..self.dynamic(mover.spawn) };
        self.add(spawn)?;
        self.ticks(id, dt, 6)
    }

    /// A mover on the ground is given a velocity.
    fn shove(&mut self) -> Option<()> {
        self.stand_obstacles()?;
        let Mover { mut spawn, radius, .. } = self.mover(4)?;
        self.does = "slides at";
        if self.dice.percent(40) {
            spawn.state = Some(spawn.state.unwrap_or(State::FRESH).with(State::SLEDDING, true));
            self.who = "a sled";
        }
        let (id, start) = (spawn.id, self.start_beside(radius)?);
        let spawn = Spawn {
            place: Some(self.place(start + Vec3::Z * 0.1)?),
            search: true,
            ..self.dynamic(spawn)
        };
        self.add(spawn)?;
        let dt = self.dt();
        if self.dice.percent(15) {
            self.add(Tick::new(id, dt))?;
        }
        let level = unit((self.aim - start).with_z(0.0))? * self.dice.magnitude(0.15, 12.0);
        let rise = if self.dice.percent(35) { self.dice.magnitude(0.05, 4.0) } else { 0.0 };
        let omega = self.spin();
        self.add(Velocity { id, velocity: round_vector(level.with_z(rise), 2), omega })?;
        self.ticks(id, dt, 5)
    }

    /// A mover is placed into the aim.
    fn arrive(&mut self) -> Option<()> {
        self.house()?;
        self.stand_obstacles()?;
        let Mover { mut spawn, radius, height } = self.mover(6)?;
        self.does = "is placed at";
        self.sometimes_as_sent(&mut spawn, 7);
        let names_another_room = self.dice.percent(12);
        let (id, arrives_later) = (spawn.id, self.dice.percent(25));
        let spot = |scene: &mut Self| {
            let near = scene.aim + scene.dice.offset(radius * 1.2) - Vec3::Z * height;
            let above = Vec3::Z * scene.dice.magnitude(0.02, 2.5);
            let origin = if scene.dice.percent(50) { scene.ground(near)? + above } else { near };
            let place = scene.place(origin)?;
            let room = scene.site.block.env_cell(place.cell).filter(|_| names_another_room);
            let seen: Vec<_> = room.iter().flat_map(|room| room.visible()).collect();
            Some(Place { cell: scene.dice.pick(&seen).copied().unwrap_or(place.cell), ..place })
        };
        spawn.place = Some(spot(self)?).filter(|_| !arrives_later || self.dice.percent(70));
        self.add(Spawn { search: spawn.place.is_some(), ..spawn })?;
        if arrives_later {
            let place = spot(self)?;
            self.add(Position { search: true, ..Position::new(id, place) })?;
        }
        let way = self.dice.offset(0.5);
        match self.dice.percent(15) {
            true => self.step(id, way, Vec3::ZERO, None),
            false => Some(()),
        }
    }

    /// An object plays, perhaps with somebody in its way or walking at it afterwards.
    fn animate(&mut self) -> Option<()> {
        let mut spawn = self.object(Role::Animated)?;
        let (id, setup) = (spawn.id, self.world.model(spawn.setup).ok()??);
        let table =
            setup.default_motion_table.and_then(|table| self.world.motion_table(table).ok()?);
        let command = |scene: &mut Self| {
            let table = table.as_ref()?;
            let low_half = Command(scene.dice.pick(&table.cycles)?.key & 0xFFFF);
            table.command_with_low_half(low_half).or(Some(Command(SUBSTATE | low_half.0)))
        };
        spawn.motion = command(self).filter(|_| self.dice.percent(45));
        if spawn.motion == Some(Command::ON) {
            let fresh = State::FRESH.with(State::HAS_PHYSICS_BSP, setup.has_bsp_part());
            spawn.state = Some(spawn.state.unwrap_or(fresh).with(State::ETHEREAL, true));
        }
        let is_open = spawn.motion == Some(Command::ON);
        if self.dice.percent(if setup.has_bsp_part() { 10 } else { 75 }) {
            let ground = self.ground(self.aim)? + Vec3::Z * 0.1;
            let place = Some(self.place(ground)?);
            self.add(Spawn { place, search: true, ..spawn })?;
        } else {
            self.stand(spawn)?;
        }
        let occupant = if is_open && self.dice.percent(70) { Some(self.occupy(id)?) } else { None };
        (self.who, self.does, self.target) =
            ("an object", "is animated by", self.kind.words().to_owned());

        for _ in 0..self.dice.weighted(&[(1, 0), (8, 1), (3, 2), (2, 3)]) {
            let Some((command, table)) = command(self).zip(table.as_ref()) else { break };
            let command = if is_open && self.dice.percent(60) { Command::OFF } else { command };
            let style = self.dice.pick(&table.style_defaults).filter(|_| self.dice.percent(40));
            let style = Command(style.map_or(table.default_style, |style| style.0));
            let speed =
                if self.dice.percent(30) { 1.0 } else { round(self.dice.magnitude(0.5, 8.0), 2) };
            self.add(Motion { id, command, style, speed })?;
            if self.dice.percent(30) {
                let dt = self.dt();
                self.add(Tick::new(id, dt))?;
            }
        }
        let dt = round(self.dice.between(0.08, 0.2), 3);
        self.ticks(id, dt, 4)?;
        match occupant {
            Some(occupant) => self.update(occupant).and_then(|()| self.add(Tick::new(id, dt))),
            None if self.dice.percent(35) => self.mover(0).and_then(|mover| self.walk_with(mover)),
            None => Some(()),
        }
    }

    /// Stands a mover where an object's parts will be once it has shut.
    fn occupy(&mut self, door: ObjectId) -> Option<ObjectId> {
        let origin = self.run.owner(door)?.place()?.in_frame_of(self.site.block.id);
        let inside = origin + self.dice.offset(0.9).with_z(0.0);
        let spawn = Spawn { place: Some(self.place(inside)?), ..self.mover(5)?.spawn };
        let id = spawn.id;
        self.add(spawn).map(|()| id)
    }

    /// Landblocks come and go around one or two objects.
    pub(super) fn among_loads(
        &mut self,
        near: &BTreeSet<LandblockId>,
        mut loaded: BTreeSet<LandblockId>,
    ) -> Option<()> {
        let courses: [(usize, Course); 3] = [(4, Self::flood), (3, Self::walk), (3, Self::arrive)];
        self.dice.weighted(&courses)(self)?;
        let near: Vec<_> = near.iter().copied().collect();
        for _ in 0..self.dice.weighted(&[(1, 0), (4, 1), (3, 2)]) {
            let id = *self.dice.pick(&near)?;
            let was_loaded = !loaded.insert(id) && loaded.remove(&id);
            self.add(if was_loaded { Event::Unload(id) } else { Event::Load(id) })?;
        }
        self.target += " while landblocks come and go";
        let (last, way) = (ObjectId(self.objects), self.dice.offset(0.6));
        match self.run.owner(last).is_some() && self.dice.percent(40) {
            true => self.step(last, way, Vec3::ZERO, None),
            false => Some(()),
        }
    }
}
