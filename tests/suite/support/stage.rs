//! The built-in core on a world, with short ways to put things in it and ask about them.

use floodmark_physics::dat::Archive;
use floodmark_physics::event::{
    Body, Contact, ContactState, Event, Move, Place, Position, Spawn, Start, Tick,
};
use floodmark_physics::geometry::{Plane, Vec3, land};
use floodmark_physics::id::{CellId, ModelId, ObjectId, OwnerKey};
use floodmark_physics::results::{Moved, StepKind};
use floodmark_physics::world::World;
use floodmark_physics::{Answer, Owner, Simulation};

use super::world::{TOWN, WorldBuilder};

pub const MOVER: ObjectId = ObjectId(0x5000_0001);
pub const PROP: ObjectId = ObjectId(0x8000_0001);
/// How far above its floor a human's origin rests.
pub const SOLE: f32 = 0.005;

pub struct Stage {
    pub world: &'static World,
    pub core: Simulation<'static>,
}

impl Stage {
    /// With nothing loaded.
    pub fn empty(archive: Archive, rules: &str) -> Self {
        let world = Box::leak(Box::new(World::new(archive)));
        Self { world, core: Simulation::new(world, rules.parse().unwrap()) }
    }

    /// With every landblock loaded.
    pub fn new(world: &WorldBuilder, rules: &str) -> Self {
        let mut stage = Self::empty(world.archive(), rules);
        for &id in world.lands.keys() {
            stage.run(Event::Load(id));
        }
        stage
    }

    #[track_caller]
    pub fn run(&mut self, event: impl Into<Event>) -> &mut Self {
        self.core.perform(&event.into()).unwrap();
        self
    }

    #[track_caller]
    pub fn spawn(&mut self, id: ObjectId, setup: ModelId, place: Place) -> &mut Self {
        self.run(Spawn::new(id, setup, Some(place)))
    }

    #[track_caller]
    pub fn put(&mut self, id: ObjectId, place: Place) -> &mut Self {
        let position = Position { id, place, rotation: None, placement: None, search: false };
        self.run(Event::Position(position))
    }

    /// Resolves a step. A mover that is not yet known is a human.
    #[track_caller]
    pub fn step(&mut self, step: Move) -> Moved {
        if self.core.space.owner(step.id.into()).is_none() {
            self.run(Spawn::new(step.id, ModelId::HUMAN, None));
        }
        match self.core.perform(&step.into()).unwrap() {
            Some(Answer { kind: StepKind::Move, result: moved, .. }) => moved,
            other => panic!("a move gave {other:?}"),
        }
    }

    #[track_caller]
    pub fn tick(&mut self, id: ObjectId, dt: f32) -> Moved {
        self.core.perform(&Tick::new(id, dt).into()).unwrap().expect("a tick has an answer").result
    }

    /// Takes a first step, then one by each further offset from where the last ended.
    pub fn steps(&mut self, first: Move, offsets: impl IntoIterator<Item = Vec3>) -> Moved {
        let (id, body) = (first.id, first.body);
        let start = self.step(first);
        offsets.into_iter().fold(start, |last, offset| {
            self.step(Move { body, ..Move::new(id, last.place.origin + offset) })
        })
    }

    #[track_caller]
    pub fn owner(&self, key: impl Into<OwnerKey>) -> &Owner {
        self.core.space.owner(key.into()).expect("the owner exists")
    }

    /// A flood set, in the order of the walk.
    pub fn cells(&self, key: impl Into<OwnerKey>) -> Vec<u32> {
        self.core.space.cells(key.into()).map(|cell| cell.0).collect()
    }

    /// The cell that the resolver picks for the last millimetre of a step north that ends at
    /// `place`'s origin, when the search starts from `place`'s cell.
    pub fn pick(&mut self, place: Place, body: Option<Body>) -> CellId {
        let start = Place { origin: place.origin - 0.001 * Vec3::Y, ..place };
        let step = Move { body, ..fly(start, place.origin) };
        let moved = self.step(step);
        assert_near(
            moved.place.origin + land::shift(moved.place.cell.landblock(), place.cell.landblock()),
            place.origin,
        );
        moved.place.cell
    }
}

/// A point of the frame of [`TOWN`], under the land cell that holds it.
pub fn outdoors(origin: impl Into<Vec3>) -> Place {
    let (cell, origin) = land::look_up(TOWN, origin.into()).unwrap();
    Place { cell, origin }
}

pub fn within(cell: CellId, origin: impl Into<Vec3>) -> Place {
    Place { cell, origin: origin.into() }
}

/// A step of [`MOVER`] through the air.
pub fn fly(place: Place, target: impl Into<Vec3>) -> Move {
    let from = Start { place, rotation: None, footing: ContactState::default() };
    Move { from: Some(from), ..Move::new(MOVER, target.into()) }
}

/// A step of [`MOVER`] that starts in contact with a walkable plane.
pub fn walk_on(contact: Contact, place: Place, offset: impl Into<Vec3>) -> Move {
    let footing =
        ContactState { contact: Some(contact), on_walkable: true, ..ContactState::default() };
    let from = Start { place, rotation: None, footing };
    Move { from: Some(from), ..Move::new(MOVER, place.origin + offset.into()) }
}

/// A step of a human who stands on a level floor.
pub fn walk(place: Place, [east, north]: [f32; 2]) -> Move {
    let plane = Plane { normal: Vec3::Z, d: SOLE - place.origin.z };
    walk_on(Contact { plane, cell: place.cell, water: false }, place, [east, north, 0.0])
}

/// Within a millimetre.
#[track_caller]
pub fn assert_near(actual: Vec3, expected: impl Into<Vec3>) {
    let expected = expected.into();
    assert!(actual.abs_diff_eq(expected, 0.001), "{actual} is not {expected}");
}
