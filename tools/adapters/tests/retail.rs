//! The Rust adapter around floodmark's own physics, with every stage on. If the protocol file loses
//! anything on the way in or out, it differs from `retail`.

#[rustfmt::skip]
mod protocol;

use floodmark_physics as core;
use floodmark_physics::dat::Archive;
use floodmark_physics::event::{self, Event, MotionTable, Place, Traits};
use floodmark_physics::geometry::{Plane, Sphere as CoreSphere};
use floodmark_physics::id::*;
use floodmark_physics::{results, Rules, Simulation, World};
use protocol::*;

struct Adapter {
    world: &'static World,
    retail: Simulation<'static>,
}

fn main() -> Outcome {
    serve(|folder| {
        let world = Box::leak(Box::new(World::new(Archive::open(folder)?)));
        Ok(Adapter { world, retail: Simulation::new(world, Rules::RETAIL) })
    })
}

impl Adapter {
    fn apply(&mut self, event: impl Into<Event>) -> results::Moved {
        self.retail.perform(&event.into()).unwrap().map(|answer| answer.result).unwrap_or_default()
    }

    fn put(&mut self, to: &Position, search: bool) -> results::Moved {
        let (id, place) = (ObjectId(to.id.0), Place::new(CellId(to.cell.0), to.origin));
        let (rotation, placement) = (to.rotation.map(Into::into), to.placement);
        self.apply(event::Position { id, place, rotation, placement, search })
    }

    fn cells_of(&self, owner: OwnerKey) -> Vec<Id> {
        self.retail.cells(owner).iter().map(|cell| Id(cell.0)).collect()
    }

    fn shapes_of(&self, owner: OwnerKey) -> Vec<Shape> {
        let shape = |shape: &results::Shape| match *shape {
            results::Shape::Bsp(bsp) => Shape::Bsp {
                model: Id(bsp.model.0),
                origin: bsp.origin.into(),
                rotation: wxyz(bsp.rotation),
                scale: bsp.scale,
                radius: bsp.bounds.radius,
                centre: bsp.bounds.centre.into(),
            },
            results::Shape::Cylinder(one) => {
                Shape::Cylinder { origin: one.base.into(), radius: one.radius, height: one.height }
            }
            results::Shape::Sphere(one) => {
                Shape::Sphere { origin: one.centre.into(), radius: one.radius }
            }
        };
        self.retail.shapes(owner).iter().map(shape).collect()
    }
}

fn block(id: Id) -> LandblockId {
    CellId(id.0).landblock()
}

fn wxyz(core::Rotation { w, x, y, z }: core::Rotation) -> Rotation {
    [w, x, y, z]
}

fn swaps(parts: &[PartSwap]) -> Vec<event::PartSwap> {
    parts.iter().map(|&(index, model)| (index, ModelId(model.0)).into()).collect()
}

fn contact(end: &results::Moved) -> Option<Contact> {
    let event::Contact { plane, cell, water } = end.contact?;
    Some(Contact { normal: plane.normal.into(), d: plane.d, cell: Id(cell.0), water })
}

fn hits(end: &results::Moved) -> Vec<Id> {
    end.hit.iter().map(|id| Id(id.0)).collect()
}

impl Engine for Adapter {
    const STAGES: &'static [Stage] = {
        use Stage::*;
        &[Cells, Shapes, Statics, Moves, Placements, Ticks]
    };

    fn reset(&mut self) {
        self.retail = Simulation::new(self.world, Rules::RETAIL);
    }

    fn load(&mut self, landblock: Id) {
        self.apply(Event::Load(block(landblock)));
    }

    fn unload(&mut self, landblock: Id) {
        self.apply(Event::Unload(block(landblock)));
    }

    fn spawn(&mut self, spawn: &Spawn) {
        let meaning = |name: &Trait| match name {
            Trait::Creature => Traits::CREATURE,
            Trait::Player => Traits::PLAYER,
            Trait::Pk => Traits::PK,
            Trait::PkLite => Traits::PK_LITE,
            Trait::Impenetrable => Traits::IMPENETRABLE,
            Trait::Bypass => Traits::BYPASS,
            Trait::Barred => Traits::BARRED,
            Trait::AsSent => Traits::AS_SENT,
            Trait::Unknown => panic!("the protocol file lacks a trait"),
        };
        let table = spawn.motion_table.map(|table| MotionTable::Named(MotionTableId(table.0)));
        self.apply(event::Spawn {
            rotation: spawn.rotation.into(),
            scale: spawn.scale,
            state: Some(State(spawn.state.0)),
            motion_table: table.unwrap_or(MotionTable::None),
            placement: spawn.placement,
            parts: swaps(&spawn.parts),
            traits: spawn.traits.iter().map(meaning).collect(),
            velocity: spawn.velocity.into(),
            omega: spawn.omega.into(),
            friction: Some(spawn.friction),
            elasticity: Some(spawn.elasticity),
            motion: spawn.motion.map(|command| Command(command.0)),
            ..event::Spawn::new(ObjectId(spawn.id.0), ModelId(spawn.setup.0), None)
        });
    }

    fn position(&mut self, to: &Position) {
        self.put(to, false);
    }

    fn set_state(&mut self, id: Id, state: Id) {
        self.apply(Event::State(ObjectId(id.0), State(state.0)));
    }

    fn set_parts(&mut self, id: Id, parts: &[PartSwap]) {
        self.apply(Event::Appearance(ObjectId(id.0), swaps(parts)));
    }

    fn withdraw(&mut self, id: Id) {
        self.apply(Event::Withdraw(ObjectId(id.0)));
    }

    fn despawn(&mut self, id: Id) {
        self.apply(Event::Despawn(ObjectId(id.0)));
    }

    fn cells(&mut self, id: Id) -> Vec<Id> {
        self.cells_of(ObjectId(id.0).into())
    }

    fn shapes(&mut self, id: Id) -> Vec<Shape> {
        self.shapes_of(ObjectId(id.0).into())
    }

    fn statics(&mut self, landblock: Id) -> Vec<Static> {
        let content = self.world.landblock(block(landblock)).unwrap().unwrap();
        let made = content.statics.iter().filter_map(|one| {
            let key = OwnerKey::Static(content.id, one.key);
            let (model, origin) = (Id(one.model.id.0), self.retail.place(key)?.origin.into());
            Some(Static { model, origin, shapes: self.shapes_of(key), cells: self.cells_of(key) })
        });
        made.collect()
    }

    fn step(&mut self, step: &Move) -> Moved {
        let sphere = |one: &Sphere| CoreSphere { centre: one.origin.into(), radius: one.radius };
        let end = self.apply(core::Move {
            id: ObjectId(step.id.0),
            target: step.target.into(),
            velocity: step.velocity.into(),
            rotation: step.rotation.map(Into::into),
            aim: step.aim.map(|id| ObjectId(id.0)),
            body: step.body.as_ref().map(|body| event::Body {
                foot: sphere(&body.spheres[0]),
                head: body.spheres.get(1).map(sphere),
                step_up: body.step_up,
                step_down: body.step_down,
            }),
            from: step.from.as_ref().map(|from| event::Start {
                place: Place::new(CellId(from.cell.0), from.origin),
                rotation: from.rotation.map(Into::into),
                footing: event::ContactState {
                    contact: from.contact.map(|one| event::Contact {
                        plane: Plane { normal: one.normal.into(), d: one.d },
                        cell: CellId(one.cell.0),
                        water: one.water,
                    }),
                    on_walkable: from.on_walkable,
                    sliding: from.sliding.map(Into::into),
                    stall: from.stall,
                },
            }),
            derived: step.derived,
        });
        Moved {
            ok: end.ok,
            cell: Id(end.place.cell.0),
            origin: end.place.origin.into(),
            rotation: wxyz(self.retail.rotation(ObjectId(step.id.0)).unwrap()),
            contact: contact(&end),
            sliding: end.sliding.map(Into::into),
            collision_normal: end.collision_normal.map(Into::into),
            hit: hits(&end),
        }
    }

    fn place(&mut self, near: &Position) -> Option<Placed> {
        let end = self.put(near, true);
        let (cell, origin) = (Id(end.place.cell.0), end.place.origin.into());
        end.ok.then(|| Placed { cell, origin, contact: contact(&end) })
    }

    fn set_velocity(&mut self, new: &Velocity) {
        let (velocity, omega) = (new.velocity.into(), new.omega.into());
        self.apply(event::Velocity { id: ObjectId(new.id.0), velocity, omega });
    }

    fn perform(&mut self, &Motion { id, command, style, speed }: &Motion) {
        let (command, style) = (Command(command.0), Command(style.0));
        self.apply(event::Motion { id: ObjectId(id.0), command, style, speed });
    }

    fn tick(&mut self, &Tick { id, dt, derived }: &Tick) -> Ticked {
        let end = self.apply(event::Tick { id: ObjectId(id.0), dt, derived });
        Ticked {
            cell: Id(end.place.cell.0),
            origin: end.place.origin.into(),
            rotation: wxyz(end.rotation.unwrap()),
            velocity: end.velocity.unwrap().into(),
            state: Id(end.state.unwrap().0),
            contact: contact(&end),
            sliding: end.sliding.map(Into::into),
            hit: hits(&end),
        }
    }
}
