//! Neither the shortcuts nor a watcher change an answer, on floods and on walks that carry their
//! state along.

use std::cell::Cell;

use floodmark_physics::geometry::Frame;
use floodmark_physics::watch::Watcher;
use floodmark_physics::{
    CellId, ContactState, Event, ModelId, Move, Moved, ObjectId, Place, Rotation, Rules,
    Simulation, Spawn, Tick, Traits, Vec3, Velocity,
};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;

use super::properties::{SAMPLE, check, inventories, rotation, rules, vector};
use crate::support::stage::MOVER;

struct WithoutShortcuts;

impl Watcher for WithoutShortcuts {
    const ON: bool = false;
    const SHORTCUTS: bool = false;
}

struct Watching;

impl Watcher for Watching {}

/// A mover among a few objects, beside one of the sample's statics or on a land cell's border.
#[derive(Debug)]
struct Walk {
    spawns: Vec<Spawn>,
    /// Each from where the last one ended.
    steps: Vec<(Vec3, Option<Rotation>)>,
}

fn walk() -> impl Strategy<Value = Walk> {
    let setup = || select(&SAMPLE.setups[..]);
    let scale = || prop_oneof![Just(1.0), 0.3f32..2.5];
    let mover = (prop_oneof![3 => Just(ModelId::HUMAN), 1 => setup()], scale(), vector(2.0));
    let objects = vec((setup(), scale(), vector(3.0), rotation()), 0..5);
    let offset = prop_oneof![8 => vector(0.7), 2 => vector(3.0), 1 => vector(0.01)];
    let steps = vec((offset, option::weighted(0.2, rotation())), 40);
    (select(&SAMPLE.places[..]), prop::bool::weighted(0.2), mover, objects, steps).prop_map(
        |(mut centre, is_on_border, (setup, scale, offset), objects, steps)| {
            if is_on_border && !centre.cell.is_indoor() {
                centre.origin.x = (centre.origin.x / 24.0).round() * 24.0;
            }
            let near = |offset: Vec3| Some(Place::new(centre.cell, centre.origin + offset));
            let object = |(id, (setup, scale, offset, rotation)): (u32, (_, _, Vec3, _))| Spawn {
                scale,
                rotation,
                ..Spawn::new(ObjectId(id), setup, near(offset * Vec3::new(1.0, 1.0, 0.2)))
            };
            let mut spawns: Vec<_> = (1..).zip(objects).map(object).collect();
            let mover = Spawn::new(MOVER, setup, near(offset.with_z(0.1)));
            spawns.push(Spawn { scale, search: true, traits: Traits::PLAYER, ..mover });
            Walk { spawns, steps }
        },
    )
}

/// What a step came to, and all that the next one starts from.
type StepResult = ([Option<Moved>; 2], Option<(Frame, ContactState)>, Vec<CellId>);

fn take<W: Watcher>(walk: &Walk, core: &mut Simulation<W>) -> Vec<StepResult> {
    for spawn in &walk.spawns {
        core.submit(spawn.clone().into()).unwrap();
    }
    let step = |&(offset, rotation): &(Vec3, _)| {
        let from = core.place(MOVER).unwrap_or_default().origin;
        let target = from + offset * Vec3::new(1.0, 1.0, 0.3) - Vec3::new(0.0, 0.0, 0.05);
        let moved = core.submit(Move { rotation, ..Move::new(MOVER, target) }.into()).unwrap();
        // A tick follows each move.
        core.submit(Velocity::new(MOVER, offset * 8.0).into()).unwrap();
        let ticked = core.submit(Tick::new(MOVER, 0.05).into()).unwrap();
        let carried =
            core.space.owner(MOVER.into()).map(|owner| (owner.frame, owner.contact_state));
        ([moved, ticked], carried, core.space.cells(MOVER.into()).collect())
    };
    walk.steps.iter().map(step).collect()
}

fn agrees_with_the_plain_core<W: Watcher>(watcher: impl Fn() -> W) {
    let (grounded, deflected, touched) = (Cell::new(0), Cell::new(0), Cell::new(0));
    let rules = prop_oneof![Just(Rules::RETAIL), rules()];
    check(250, (rules, walk()), |(rules, walk)| {
        let mut plain = Simulation::new(&SAMPLE.world, rules);
        let mut other = Simulation::watched(&SAMPLE.world, rules, watcher());
        let expected = take(&walk, &mut plain);
        for (step, (got, wanted)) in take(&walk, &mut other).iter().zip(&expected).enumerate() {
            assert_eq!(got, wanted, "step {step}");
        }
        assert!(inventories(&other.space) == inventories(&plain.space));
        assert_eq!(other.space.counts(), plain.space.counts());
        for moved in expected.iter().filter_map(|step| step.0[0].as_ref()) {
            grounded.update(|count| count + u32::from(moved.contact.is_some()));
            deflected.update(|count| count + u32::from(moved.collision_normal.is_some()));
            touched.update(|count| count + u32::from(!moved.hit.is_empty()));
        }
    });
    let met = [grounded, deflected, touched].map(Cell::into_inner);
    assert!(met.iter().all(|&steps| steps > 200), "the walks meet too little: {met:?}");
}

#[test]
fn the_shortcuts_change_no_answer() {
    agrees_with_the_plain_core(|| WithoutShortcuts);
}

/// Upright or tilted, and at times only nearly of unit length, or far from it as a static's can be.
fn rough_rotation() -> impl Strategy<Value = Rotation> {
    let length = prop_oneof![4 => Just(1.0), 2 => 0.999f32..1.001, 1 => 0.5f32..1.5];
    (rotation(), length).prop_map(|(turn, length)| turn.to_array().map(|part| part * length).into())
}

#[test]
fn the_shortcuts_change_no_flood() {
    let offset = prop_oneof![6 => vector(3.0), 2 => vector(15.0), 1 => vector(300.0)];
    let scale = prop_oneof![Just(1.0), 0.3f32..4.0];
    let object =
        (select(&SAMPLE.setups[..]), scale, select(&SAMPLE.places[..]), offset, rough_rotation());
    let (in_rooms, on_land) = (Cell::new(0), Cell::new(0));
    let rules = prop_oneof![Just(Rules::RETAIL), rules()];
    check(40, (rules, vec(object, 400)), |(rules, objects)| {
        let mut plain = SAMPLE.loaded(rules);
        let mut other = Simulation::watched(&SAMPLE.world, rules, WithoutShortcuts);
        for id in SAMPLE.world.landblock_ids().unwrap() {
            other.perform(&Event::Load(id)).unwrap();
        }
        for (setup, scale, place, offset, rotation) in objects {
            let place = Place::new(place.cell, place.origin + offset * Vec3::new(1.0, 1.0, 0.3));
            let spawn = Spawn { scale, rotation, ..Spawn::new(MOVER, setup, Some(place)) }.into();
            assert_eq!(plain.perform(&spawn).is_ok(), other.perform(&spawn).is_ok());
            let cells: Vec<_> = other.space.cells(MOVER.into()).collect();
            assert_eq!(plain.space.cells(MOVER.into()).collect::<Vec<_>>(), cells, "{spawn:?}");
            let rooms = cells.iter().filter(|cell| cell.is_indoor()).count();
            in_rooms.update(|count| count + u32::from(rooms > 1));
            on_land.update(|count| count + u32::from(cells.len() - rooms > 1));
        }
        assert!(inventories(&other.space) == inventories(&plain.space));
    });
    let spread = [in_rooms, on_land].map(Cell::into_inner);
    assert!(spread.iter().all(|&floods| floods > 1000), "the floods spread too little: {spread:?}");
}

#[test]
fn a_watcher_changes_no_answer() {
    agrees_with_the_plain_core(|| Watching);
}
