//! What holds for any events on the sample world. The cases are the same on every run.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use floodmark::engine::Engine;
use floodmark::observation::{Fact, Observation};
use floodmark_physics::event::{
    Body, Contact, ContactState, Motion, Move, Place, Position, Prepared, Spawn, Start, Tick,
    Traits, Velocity,
};
use floodmark_physics::geometry::{Plane, Rotation, Sphere, Vec3};
use floodmark_physics::id::{Command, ObjectId, State};
use floodmark_physics::rules::SWITCHES;
use floodmark_physics::watch::Watcher;
use floodmark_physics::world::World;
use floodmark_physics::{Error, Rules, Simulation, Space};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use proptest::{array, option};

use super::*;

pub struct Sample {
    pub world: World,
    landblocks: Vec<LandblockId>,
    pub setups: Vec<ModelId>,
    /// Where the statics stand.
    pub places: Vec<Place>,
}

pub static SAMPLE: LazyLock<Sample> = LazyLock::new(|| {
    let world = World::sample();
    let (landblocks, setups) = (world.landblock_ids().unwrap(), world.setup_ids().unwrap());
    let mut sample = Sample { world, landblocks, setups, places: Vec::new() };
    let places = sample.loaded(Rules::RETAIL).space.owners().filter_map(|o| o.place()).collect();
    sample.places = places;
    sample
});

impl Sample {
    pub fn loaded(&self, rules: Rules) -> Simulation<'_> {
        let mut core = Simulation::new(&self.world, rules);
        for &id in &self.landblocks {
            core.perform(&Event::Load(id)).unwrap();
        }
        core
    }
}

#[track_caller]
pub fn check<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let config =
        Config { cases, failure_persistence: None, max_shrink_iters: 200, ..Config::default() };
    let rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let result = TestRunner::new_with_rng(config, rng).run(&strategy, |value| {
        test(value);
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}

/// One of the named sets, with a few switches changed.
pub fn rules() -> impl Strategy<Value = Rules> {
    let change = |rules, (switch, value): (Index, Index)| {
        let switch = switch.get(SWITCHES);
        switch.set(rules, value.get(switch.values).name).unwrap()
    };
    (select(Rules::SETS.to_vec()), vec(any::<(Index, Index)>(), 0..4))
        .prop_map(move |((_, set), changes)| changes.into_iter().fold(set, change))
}

pub fn vector(reach: f32) -> impl Strategy<Value = Vec3> {
    array::uniform3(prop_oneof![3 => -reach..reach, 1 => Just(0.0)]).prop_map(Vec3::from)
}

pub fn rotation() -> impl Strategy<Value = Rotation> {
    (0.0..360.0, prop_oneof![Just(0.0), -3.0..3.0]).prop_map(|(h, p)| Rotation::facing(h, p))
}

/// Near a static, on a landblock's border, or far from its cell.
fn place() -> impl Strategy<Value = Place> {
    let offset = prop_oneof![6 => vector(2.0), 1 => vector(300.0), 1 => vector(100_000.0)];
    let border = option::weighted(0.3, select(&[0.0, 192.0][..]));
    (select(&SAMPLE.places[..]), border, offset).prop_map(|(place, x, offset)| Place {
        origin: place.origin.with_x(x.unwrap_or(place.origin.x)) + offset,
        ..place
    })
}

fn id() -> impl Strategy<Value = ObjectId> {
    (1..5u32).prop_map(ObjectId)
}

fn state() -> impl Strategy<Value = State> {
    any::<[u32; 2]>().prop_map(|[a, b]| State(a & b))
}

pub fn spawn(search: impl Strategy<Value = bool> + 'static) -> impl Strategy<Value = Spawn> {
    let scale = prop_oneof![Just(1.0), 0.1f32..4.0];
    let extras = (rotation(), scale, option::of(state()), any::<u8>(), search);
    (id(), select(&SAMPLE.setups[..]), place(), extras).prop_map(|(id, setup, place, extras)| {
        let (rotation, scale, state, traits, search) = extras;
        let traits = Traits::from_bits_truncate(traits);
        Spawn { rotation, scale, state, traits, search, ..Spawn::new(id, setup, Some(place)) }
    })
}

/// A step with any body and any footing, however little sense they make together.
fn step() -> impl Strategy<Value = Move> {
    let sphere =
        || (vector(1.0), 0.01f32..3.0).prop_map(|(centre, radius)| Sphere { centre, radius });
    let body = (sphere(), option::of(sphere()), vector(2.0)).prop_map(|(foot, head, steps)| Body {
        foot,
        head,
        step_up: steps.x,
        step_down: steps.y,
    });
    let normal = prop_oneof![Just(Vec3::Z), vector(2.0)];
    let footing = (option::of(normal), any::<[bool; 2]>(), option::of(vector(2.0)), 0..4u8);
    let offset = prop_oneof![8 => vector(1.5), 1 => vector(30.0), 1 => vector(0.001)];
    (id(), place(), offset, option::of(rotation()), option::of(body), footing).prop_map(
        |(id, place, offset, rotation, body, (normal, [on_walkable, water], sliding, stall))| {
            let plane = normal.map(|normal| Plane::through(place.origin, normal));
            let contact = plane.map(|plane| Contact { plane, cell: place.cell, water });
            let footing = ContactState { contact, on_walkable, sliding, stall };
            let from = Some(Start { place, rotation: None, footing });
            Move { rotation, body, from, ..Move::new(id, place.origin + offset) }
        },
    )
}

/// Mostly ticks, with velocities and motions up to their limits.
fn time() -> impl Strategy<Value = Event> {
    let velocity = || prop_oneof![4 => vector(12.0), 1 => vector(100_000.0)];
    let dt = prop_oneof![Just(1.0 / 30.0), 1e-30f32..0.2];
    let command = select(&[Command::READY, Command::ON, Command::OFF][..]);
    let speed = prop_oneof![Just(1.0), 0.001f32..1000.0];
    prop_oneof![
        6 => (id(), dt).prop_map(|(id, dt)| Tick::new(id, dt).into()),
        1 => (id(), velocity(), velocity()).prop_map(|(id, velocity, omega)| Velocity { id, velocity, omega }.into()),
        1 => (id(), command, speed).prop_map(|(id, command, speed)| Motion { speed, ..Motion::new(id, command) }.into()),
    ]
}

/// The large strategies are boxed, or an unoptimised build runs out of stack.
pub fn event() -> impl Strategy<Value = Event> {
    let landblock = || select(&SAMPLE.landblocks[..]);
    let position = (id(), place(), option::of(rotation()), option::of(0..0x66u32), any::<bool>());
    let part =
        (0..2u32, select(&SAMPLE.setups[..])).prop_filter_map("no part", |(index, setup)| {
            let model = SAMPLE.world.model(setup).unwrap()?.parts.first()?.as_ref()?.id;
            Some(PartSwap { index, model })
        });
    prop_oneof![
        4 => landblock().prop_map(Event::Load),
        2 => landblock().prop_map(Event::Unload),
        3 => spawn(any::<bool>()).prop_map(Event::from).boxed(),
        3 => position.prop_map(|(id, place, rotation, placement, search)| {
            Event::Position(Position { id, place, rotation, placement, search })
        }),
        2 => step().prop_map(Event::from).boxed(),
        1 => (id(), state()).prop_map(|(id, state)| Event::State(id, state)),
        1 => (id(), vec(part, 0..3)).prop_map(|(id, parts)| Event::Appearance(id, parts)),
        4 => time().boxed(),
        1 => id().prop_map(Event::Withdraw),
        1 => id().prop_map(Event::Despawn),
    ]
}

pub type Inventories = BTreeMap<OwnerKey, (Vec<Shape>, BTreeSet<CellId>)>;

pub fn inventories<W: Watcher>(space: &Space<W>) -> Inventories {
    let entry = |key, shapes| (key, (shapes, space.cells(key).collect()));
    space.owners().map(|owner| entry(owner.key, owner.collision.shapes.clone())).collect()
}

fn follow(told: &mut Inventories, observation: Observation) -> anyhow::Result<()> {
    let Observation::Fact { owner, fact, .. } = observation else { return Ok(()) };
    match fact {
        Fact::Shapes(now) => told.entry(owner).or_default().0 = now.shapes,
        Fact::Cells(now) => told.entry(owner).or_default().1 = now.cells.into_iter().collect(),
        Fact::Gone => drop(told.remove(&owner)),
        Fact::Moved(_) | Fact::Placed(_) | Fact::Ticked(_) | Fact::Misplaced(_) => {}
    }
    Ok(())
}

#[test]
fn cells_and_owners_list_each_other_and_every_change_is_reported() {
    check(48, (rules(), vec(event(), 60)), |(rules, events)| {
        let mut core = Simulation::new(&SAMPLE.world, rules);
        let (mut told, mut ever_listed) = (Inventories::new(), BTreeSet::new());
        for event in events {
            let prepared = Prepared { at: 1, time: None, event, missing: None };
            Engine::apply(&mut core, &prepared, &mut |observation| follow(&mut told, observation))
                .unwrap();
            let space = &core.space;
            assert!(told == inventories(space), "after {prepared:?}");

            let of_owner = |&key: &OwnerKey| space.cells(key).map(move |cell| (cell, key));
            let mut by_owner: Vec<_> = told.keys().flat_map(of_owner).collect();
            ever_listed.extend(by_owner.iter().map(|row| row.0));
            let of_cell = |&cell: &CellId| space.listed_in(cell).map(move |key| (cell, key));
            let mut by_cell: Vec<_> = ever_listed.iter().flat_map(of_cell).collect();
            by_owner.sort();
            by_cell.sort();
            assert!(
                by_owner == by_cell && by_cell.is_sorted_by(|a, b| a < b),
                "after {prepared:?}"
            );
        }
    });
}

#[test]
fn flood_sets_do_not_depend_on_the_order_of_loading() {
    let shuffled = (vec(spawn(Just(false)), 12), vec(select(&SAMPLE.landblocks[..]), 3))
        .prop_flat_map(|(spawns, unloads)| {
            let numbered = (1..).zip(spawns).map(|(n, spawn)| Spawn { id: ObjectId(n), ..spawn });
            let loads = SAMPLE.landblocks.iter().copied().map(Event::Load);
            let unloads = unloads.into_iter().map(Event::Unload);
            Just(Vec::from_iter(numbered.map(Event::from).chain(loads).chain(unloads)))
                .prop_shuffle()
        });
    check(96, (rules(), shuffled), |(rules, events)| {
        let mut plain = SAMPLE.loaded(rules);
        for event in events.iter().filter(|event| matches!(event, Event::Spawn(_))) {
            plain.perform(event).unwrap();
        }
        let mut mixed = Simulation::new(&SAMPLE.world, rules);
        for event in events.into_iter().chain(SAMPLE.landblocks.iter().copied().map(Event::Load)) {
            mixed.perform(&event).unwrap();
        }
        assert!(inventories(&plain.space) == inventories(&mixed.space));
    });
}

#[test]
fn every_move_tick_and_placement_ends_with_finite_numbers() {
    let event = prop_oneof![
        spawn(Just(true)).prop_map(Event::from).boxed(),
        step().prop_map(Event::from).boxed(),
        time().boxed()
    ];
    check(40, (rules(), vec(event, 450)), |(rules, events)| {
        let mut core = SAMPLE.loaded(rules);
        for event in events {
            match core.perform(&event) {
                Ok(answer) => assert!(answer.is_none_or(|a| a.result.is_finite()), "{event:?}"),
                Err(error) => assert!(matches!(error, Error::Limit(_)), "{error}"),
            }
            let owner = core.space.owner(event.object().unwrap().into());
            assert!(owner.is_none_or(|owner| owner.frame.to_outer(Vec3::ONE).is_finite()));
        }
    });
}
