//! What docs/corpus.md promises of each case, checked through the library and none of `hunt`'s code.

use std::collections::BTreeSet;

use floodmark::capture::{self, Item, Source};
use floodmark::diff::Tolerance;
use floodmark::project::captures::Capture;
use floodmark_physics::behaviour::{TOPICS, Usage};
use floodmark_physics::results::Moved;
use floodmark_physics::watch::Watcher;
use floodmark_physics::{CellId, Event, Rules, Simulation, State, Traits, Vec3, World};
use rayon::prelude::*;

type Results = Vec<(Option<Moved>, Vec<CellId>)>;

/// The cases of each trace that loads for each case, as `hunt --cover` does, each from its mark on.
fn traces() -> Vec<Vec<Vec<Event>>> {
    let read = |trace: &Capture| {
        let mut cases = Vec::<Vec<Event>>::new();
        let mut take = |item| {
            match item {
                Item::Event(one) if matches!(one.event, Event::Mark(_)) => {
                    cases.push(vec![one.event])
                }
                Item::Event(one) => {
                    cases.last_mut().into_iter().for_each(|case| case.push(one.event.clone()))
                }
                Item::Header(_) | Item::Recorded(..) => {}
            }
            Ok(())
        };
        capture::read(&Source::from(trace.path.as_path()), &Default::default(), &mut take).unwrap();
        cases
    };
    let is_made = |trace: &&Capture| {
        let others = ["among-statics", "events", "landblocks", "players", "states", "switches"];
        TOPICS.iter().map(|topic| topic.name).chain(others).any(|name| name == trace.name)
    };
    let traces: Vec<_> =
        super::project().traces().unwrap().iter().filter(is_made).map(read).collect();
    assert!(traces.iter().flatten().count() > 1500);
    traces
}

fn play(core: &mut Simulation<impl Watcher>, case: &[Event]) -> Results {
    let play = |event: &Event| {
        let answer = core.perform(event).unwrap().map(|answer| answer.result);
        event.object().map(|id| (answer, core.cells(id)))
    };
    case.iter().filter_map(play).collect()
}

fn alone(world: &World, case: &[Event]) -> Results {
    play(&mut Simulation::new(world, Rules::RETAIL), case)
}

fn agree(one: &Results, other: &Results) -> bool {
    one.iter().zip(other).all(|(one, other)| {
        let steps = one.0.as_ref().zip(other.0.as_ref());
        one.1 == other.1
            && steps.is_none_or(|(a, b)| Tolerance::MILLIMETRE.step_difference(a, b).is_none())
    })
}

#[test]
fn each_case_gives_the_same_by_itself_and_under_the_watcher() {
    let world = World::sample();
    traces().par_iter().for_each(|trace| {
        let mut core = Simulation::watched(&world, Rules::RETAIL, Usage::default());
        for case in trace {
            assert_eq!(play(&mut core, case), alone(&world, case), "{:?}", case[0]);
        }
    });
}

#[test]
fn no_case_is_a_tie() {
    let world = World::sample();
    traces().concat().par_iter().for_each(|case| {
        let plain = alone(&world, case);
        for nudge in [Vec3::X, Vec3::NEG_Y, Vec3::Z, Vec3::new(-0.6, 0.6, -0.5)] {
            let mut nudged = case.clone();
            // Only the last object moves, or the whole scene would just be carried along.
            let last = nudged.iter_mut().rev().find_map(|event| match event {
                Event::Spawn(spawn) => spawn.place.as_mut(),
                _ => None,
            });
            last.into_iter().for_each(|place| place.origin += nudge * 1e-4);
            assert!(agree(&plain, &alone(&world, &nudged)), "{:?}", case[0]);
        }
    });
}

#[test]
fn each_trait_and_state_bit_decides_a_case_by_itself() {
    let bits = [
        State::STATIC,
        State::ETHEREAL,
        State::IGNORE_COLLISIONS,
        State::MISSILE,
        State::ALIGN_PATH,
        State::GRAVITY,
        State::PARTICLE_EMITTER,
        State::HIDDEN,
        State::HAS_PHYSICS_BSP,
        State::INELASTIC,
        State::REPORT_AS_ENVIRONMENT,
        State::EDGE_SLIDE,
        State::SLEDDING,
        State::FROZEN,
    ];
    let flips = bits
        .map(|bit| (bit, Traits::empty()))
        .into_iter()
        .chain(Traits::all().iter().map(|one| (State(0), one)));
    let (world, cases) = (World::sample(), traces().concat());
    let decides = |&(bit, traits): &(State, Traits), case: &Vec<Event>| {
        let is_set = |event: &Event| matches!(event, Event::Spawn(spawn) if spawn.traits.intersects(traits) || spawn.state.is_some_and(|state| state.0 & bit.0 != State::FRESH.0 & bit.0));
        let Some(index) = case.iter().position(is_set) else { return false };
        let mut flipped = case.clone();
        if let Event::Spawn(spawn) = &mut flipped[index] {
            (spawn.state, spawn.traits) =
                (spawn.state.map(|state| State(state.0 ^ bit.0)), spawn.traits - traits);
        }
        // A tick repeats the word, which decides nothing.
        let masked = |mut results: Results| {
            let states = results.iter_mut().filter_map(|result| result.0.as_mut()?.state.as_mut());
            states.for_each(|state| *state = state.with(bit, false));
            results
        };
        !agree(&masked(alone(&world, case)), &masked(alone(&world, &flipped)))
    };
    let undecisive = flips.filter(|flip| !cases.par_iter().any(|case| decides(flip, case)));
    assert_eq!(undecisive.collect::<Vec<_>>(), []);
}

#[test]
fn cases_are_short_and_have_names_of_their_own() {
    for trace in traces() {
        let names: BTreeSet<_> = trace.iter().map(|case| format!("{:?}", case[0])).collect();
        assert_eq!(names.len(), trace.len());
        let is_own =
            |event: &&Event| event.object().is_some() && !matches!(event, Event::Despawn(_));
        assert!(trace.iter().all(|case| case.iter().filter(is_own).count() <= 8));
    }
    let files = ["traces", "snapshots"]
        .into_iter()
        .flat_map(|folder| super::project().root.join(folder).read_dir().unwrap());
    assert!(files.map(|file| file.unwrap().metadata().unwrap().len()).sum::<u64>() < 5_000_000);
}
