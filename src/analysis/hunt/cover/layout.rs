//! Sorting the chosen cases into a trace for each topic, and naming them.

use std::collections::{BTreeMap, BTreeSet};

use floodmark_physics::event::{Event, Traits};
use floodmark_physics::id::LandblockId;
use floodmark_physics::world::World;

use super::goals::{Goal, Part};
use crate::analysis::hunt::case::{Case, Script};
use crate::analysis::hunt::details::Detail;
use crate::analysis::hunt::generator::Find;

/// A baseline lists every static that its trace loads. So a topic's trace loads at most so many,
/// and the cases that need more share one trace.
const STATICS_FOR_A_TOPIC: usize = 40;
const AMONG_STATICS: &str = "among-statics";
/// The trace of the cases in which it matters what is loaded.
const LANDBLOCKS: &str = "landblocks";

/// Bytes of baseline, roughly.
const FOR_AN_EVENT: usize = 90;
const FOR_A_SHAPE: usize = 70;
const FOR_A_STATIC: usize = 130;

pub struct Trace {
    pub name: &'static str,
    pub events: Vec<Event>,
    pub cases: usize,
}

/// Every landblock that a case loads, sooner or later.
fn loads(case: &Case) -> BTreeSet<LandblockId> {
    let later = case
        .events
        .iter()
        .filter_map(|event| if let Event::Load(id) = event { Some(*id) } else { None });
    later.chain(case.loads.iter().copied()).collect()
}

fn statics<'a>(landblocks: impl IntoIterator<Item = &'a LandblockId>, world: &World) -> usize {
    landblocks
        .into_iter()
        .filter_map(|&id| world.landblock(id).ok()?)
        .map(|block| block.statics.len())
        .sum()
}

/// About how many bytes a find adds to a corpus. Statics count against it even where they are
/// shared, so that it stays in its topic if it can.
pub fn cost(find: &Find, world: &World) -> usize {
    let of_case = |case: &Case| {
        let shapes = case.events.iter().filter_map(|event| match event {
            Event::Spawn(spawn) => world.model(spawn.setup).ok()?,
            _ => None,
        });
        let shapes: usize =
            shapes.map(|setup| setup.trees().count().max(setup.cylinders.len()).max(1)).sum();
        let for_a_static = if case.loads_are_exact { FOR_A_STATIC } else { FOR_A_STATIC / 4 };
        case.size().1
            + FOR_AN_EVENT * case.events.len()
            + FOR_A_SHAPE * shapes
            + for_a_static * statics(&loads(case), world)
    };
    find.cases.iter().map(|made| of_case(&made.case)).sum()
}

/// The topic, and what a case is there to show.
fn heading(goal: Goal) -> (&'static str, String) {
    let whose = |part| if part == Part::Subject { "its" } else { "another's" };
    match goal {
        Goal::Threshold(one, _) | Goal::Reach(one, ..) | Goal::Shows(one, _) | Goal::Uses(one) => {
            (one.account().topic, one.name().to_owned())
        }
        Goal::Detail(part, Detail::Bit(bit)) => {
            ("states", format!("{} state bit {bit:#X}", whose(part)))
        }
        Goal::Detail(part, Detail::Trait(bits)) => {
            let names = Traits::from_bits_retain(bits)
                .iter_names()
                .map(|(name, _)| name.to_lowercase().replace('_', "-"));
            ("states", format!("{} trait {}", whose(part), names.collect::<String>()))
        }
        Goal::Detail(part, Detail::Field(name)) | Goal::Event(part, name) => {
            ("events", format!("{} {name}", whose(part)))
        }
        Goal::Detail(_, Detail::Decimals(_)) => ("events", "its decimals".to_owned()),
        Goal::Setup(_) => ("shapes", "its setup".to_owned()),
        Goal::Order => ("registry", "the order of spawns".to_owned()),
        Goal::Departure => ("registry", "an object that has left".to_owned()),
        Goal::Switch(switch, value) => {
            ("switches", format!("not {}={value}", switch.switch().name))
        }
    }
}

/// `chosen` has each find with the goal that it was taken for.
pub fn traces(chosen: &[(&Find, Goal)], world: &World) -> Vec<Trace> {
    let needs =
        |find: &Find| find.cases.iter().flat_map(|made| loads(&made.case)).collect::<BTreeSet<_>>();
    let mut chosen = chosen.to_vec();
    chosen.sort_by_cached_key(|(find, _)| statics(&needs(find), world));
    let mut traces = BTreeMap::<_, (BTreeSet<LandblockId>, Vec<_>)>::new();
    for (find, goal) in chosen {
        let ((topic, heading), needs) = (heading(goal), needs(find));
        let loaded = traces.get(topic).map(|trace| trace.0.clone()).unwrap_or_default();
        let name = match statics(needs.union(&loaded), world) {
            _ if find.cases.iter().any(|made| made.case.loads_are_exact) => LANDBLOCKS,
            count if count > STATICS_FOR_A_TOPIC && !needs.is_subset(&loaded) => AMONG_STATICS,
            _ => topic,
        };
        let (loaded, finds) = traces.entry(name).or_default();
        loaded.extend(needs);
        finds.push((goal.behaviour(), heading, find));
    }
    let trace = |(name, (_, mut finds)): (_, (_, Vec<(_, String, &Find)>))| {
        // A case that only loads comes before any other has loaded its landblock.
        finds.sort_by_cached_key(|(behaviour, heading, find)| {
            let case = &find.cases[0].case;
            (
                (name == LANDBLOCKS).then(|| case.order()),
                !case.objects().is_empty(),
                *behaviour,
                heading.clone(),
            )
        });
        let (mut script, mut names, mut events) =
            (Script::default(), BTreeMap::<_, usize>::new(), Vec::new());
        for (_, heading, find) in &finds {
            let number = names.entry(heading).and_modify(|number| *number += 1).or_insert(1);
            let sides = if find.threshold.is_some() {
                [", just short of it", ", just past it"]
            } else {
                [""; 2]
            };
            for (made, side) in find.cases.iter().zip(sides) {
                events.extend(
                    script
                        .add(&format!("{heading} {number}{side}: {}", made.case.story), &made.case),
                );
            }
        }
        Trace { name, events, cases: finds.iter().map(|find| find.2.cases.len()).sum() }
    };
    traces.into_iter().map(trace).collect()
}
