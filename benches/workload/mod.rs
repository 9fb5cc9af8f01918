//! The peers' workloads: physics only, with the cases parsed and the objects made beforehand.

#[path = "../../tests/suite/support/cases.rs"]
pub mod cases;

use std::collections::{BTreeMap, BTreeSet};
use std::hint::black_box;
use std::path::{Path, PathBuf};

use floodmark::capture::{self, Item, Source};
use floodmark_physics::dat::Archive;
use floodmark_physics::event::{Event, Move, Place, Position, Spawn, Tick};
use floodmark_physics::id::{CellId, ModelId, ObjectId, State};
use floodmark_physics::world::World;
use floodmark_physics::{Rules, Simulation};
use serde_json::Value;

pub trait Workload {
    fn cases(&self) -> usize;

    /// Runs every case once.
    fn pass(&mut self);
}

pub fn open(folder: &Path) -> World {
    World::new(Archive::open(folder).expect("a world folder"))
}

/// A core with every landblock loaded and its statics flooded.
fn load<'w>(world: &'w World, loads: &[Event]) -> Simulation<'w> {
    let mut core = Simulation::new(world, Rules::RETAIL);
    for load in loads {
        core.perform(load).unwrap();
    }
    core
}

fn lines(folder: &Path, name: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(folder.join(name).with_extension("jsonl")).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Makes one object, out of the world, for each Setup and scale.
#[derive(Default)]
struct Cast(BTreeMap<(u32, u32), ObjectId>);

impl Cast {
    fn object(&mut self, core: &mut Simulation, spawn: &Spawn) -> ObjectId {
        let id = ObjectId(cases::ALONE.0 + self.0.len() as u32);
        *self.0.entry((spawn.setup.0, spawn.scale.to_bits())).or_insert_with(|| {
            core.perform(&Spawn { id, place: None, ..spawn.clone() }.into()).unwrap();
            id
        })
    }
}

/// Puts an object where a spawn would.
fn position(spawn: &Spawn, id: ObjectId) -> Position {
    Position { rotation: Some(spawn.rotation), ..Position::new(id, spawn.place.unwrap()) }
}

fn scene(folder: &Path) -> Vec<Spawn> {
    let spawn =
        |line: &Value| cases::spawn(line, serde_json::from_value(line["id"].clone()).unwrap());
    lines(folder, "scene").iter().map(spawn).collect()
}

/// Set the pose, walk, list the owner in its cells so that a mover finds it, and unlist it.
pub struct Floods<'w>(Simulation<'w>, Vec<Position>);

impl<'w> Floods<'w> {
    pub fn new(world: &'w World, folder: &Path) -> Self {
        let (mut core, mut cast) = (load(world, &cases::loads(folder)), Cast::default());
        let position = |line: &Value| {
            let spawn = cases::spawn(line, cases::ALONE);
            position(&spawn, cast.object(&mut core, &spawn))
        };
        let positions = lines(folder, "floods").iter().map(position).collect();
        Self(core, positions)
    }
}

impl Workload for Floods<'_> {
    fn cases(&self) -> usize {
        self.1.len()
    }

    fn pass(&mut self) {
        let Self(Simulation { space, .. }, positions) = self;
        for position in positions {
            space.position(black_box(position)).unwrap();
            space.withdraw(position.id);
            black_box(space.changes());
            space.forget_changes();
        }
    }
}

/// Seed the mover and resolve, with no write-back.
pub struct Moves<'w>(Simulation<'w>, Vec<Move>);

impl<'w> Moves<'w> {
    pub fn new(world: &'w World, folder: &Path, file: &str) -> Self {
        let (mut core, mut cast) = (load(world, &cases::loads(folder)), Cast::default());
        for object in scene(folder) {
            core.perform(&object.into()).unwrap();
        }
        let step =
            |line| cases::step(line, cast.object(&mut core, &cases::mover(line, cases::ALONE)));
        let steps = lines(folder, file).iter().map(step).collect();
        Self(core, steps)
    }
}

impl Workload for Moves<'_> {
    fn cases(&self) -> usize {
        self.1.len()
    }

    fn pass(&mut self) {
        let Self(Simulation { space, .. }, steps) = self;
        for step in steps {
            black_box(space.resolve(black_box(step)).as_ref().unwrap());
        }
    }
}

/// Before each move, the scene's next object is flooded again at its own pose.
pub struct Session<'w>(Moves<'w>, Vec<Position>);

impl<'w> Session<'w> {
    pub fn new(world: &'w World, folder: &Path) -> Self {
        let positions = scene(folder).iter().map(|object| position(object, object.id)).collect();
        Self(Moves::new(world, folder, "moves"), positions)
    }
}

impl Workload for Session<'_> {
    fn cases(&self) -> usize {
        self.0.cases()
    }

    fn pass(&mut self) {
        let Self(Moves(Simulation { space, .. }, steps), positions) = self;
        for (step, position) in steps.iter().zip(positions.iter().cycle()) {
            space.position(black_box(position)).unwrap();
            black_box(space.changes());
            space.forget_changes();
            black_box(space.resolve(black_box(step)).as_ref().unwrap());
        }
    }
}

/// Open the world, load every landblock, and make the mover of each one's first move and resolve
/// that. Nothing is kept between passes, and the whole is one case.
pub struct FirstSteps {
    folder: PathBuf,
    loads: Vec<Event>,
    steps: Vec<(Spawn, Move)>,
}

impl FirstSteps {
    pub fn new(folder: &Path) -> Self {
        let mut seen = BTreeSet::new();
        let first = |line: &Value| {
            let step = cases::step(line, cases::ALONE);
            let is_first = seen.insert(step.from?.place.cell.landblock());
            is_first.then(|| (cases::mover(line, cases::ALONE), step))
        };
        let steps = lines(folder, "moves").iter().filter_map(first).collect();
        Self { folder: folder.into(), loads: cases::loads(folder), steps }
    }
}

impl Workload for FirstSteps {
    fn cases(&self) -> usize {
        1
    }

    fn pass(&mut self) {
        let world = open(&self.folder);
        let (mut core, mut cast) = (load(&world, &self.loads), Cast::default());
        for (mover, step) in &self.steps {
            let step = Move { id: cast.object(&mut core, mover), ..step.clone() };
            black_box(core.space.resolve(&step).unwrap());
        }
    }
}

/// The scenarios of `ticks.jsonl.zst`. Their spawns, placements and few moves are counted in.
pub struct Ticks<'w>(Simulation<'w>, Vec<Event>);

impl<'w> Ticks<'w> {
    pub fn new(world: &'w World, folder: &Path) -> Self {
        let (path, mut events) = (folder.join("ticks.jsonl.zst"), Vec::new());
        let mut keep = |item| {
            if let Item::Event(captured) = item {
                events.push(captured.event);
            }
            Ok(())
        };
        capture::read(&Source::from(&*path), &capture::Options::default(), &mut keep).unwrap();
        let (loads, events): (Vec<_>, _) =
            events.into_iter().partition(|event| matches!(event, Event::Load(_)));
        Self(load(world, &loads), events)
    }

    /// Ticks of one object that is asleep, in place of the scenarios.
    pub fn asleep(self) -> Self {
        let (Self(mut core, _), count) = (self, 10_000);
        let place = Place::new(CellId(0xA9B4_0001), [12.0, 12.0, 200.0]);
        let spawn = Spawn::new(cases::ALONE, ModelId::HUMAN, Some(place));
        core.perform(&Spawn { state: Some(State::FROZEN), ..spawn }.into()).unwrap();
        Self(core, vec![Tick::new(cases::ALONE, 1.0 / 30.0).into(); count])
    }
}

impl Workload for Ticks<'_> {
    fn cases(&self) -> usize {
        self.1.iter().filter(|event| matches!(event, Event::Tick(_))).count()
    }

    fn pass(&mut self) {
        for event in &self.1 {
            black_box(self.0.perform(black_box(event)).as_ref().unwrap());
        }
    }
}
