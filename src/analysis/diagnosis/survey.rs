//! One watched replay of a capture: what its differing events use, what its agreeing ones do, and
//! what the differing steps meet and which of them are ties.

use std::collections::BTreeMap;

use anyhow::Result;
use floodmark_physics::behaviour::{Behaviours, Usage};
use floodmark_physics::event::{Event, Move, Place, Start};
use floodmark_physics::geometry::Vec3;
use floodmark_physics::id::{CellId, OwnerKey};
use floodmark_physics::results::StepKind;
use floodmark_physics::{Rules, Space};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::blame::Uses;
use crate::analysis::explain::step::Encounters;
use crate::diff::Tolerance;
use crate::observation::Reports;
use crate::replay::Cursor;
use crate::replay::rerun::Rerun;

const NUDGE: f32 = 1e-4;

#[derive(Default)]
pub struct Survey {
    /// By event.
    pub differing: BTreeMap<u64, Surveyed>,
    pub agreeing: Uses,
}

#[derive(Clone, Default)]
pub struct Surveyed {
    pub used: Behaviours,
    pub is_tie: bool,
    /// The owners that hindered or carried a move or a tick, each with the cell that it was met in.
    pub obstacles: Vec<(OwnerKey, CellId)>,
    /// A step that led up to it, of a kind that a side does not report.
    pub unreported: Option<StepKind>,
}

/// `onsets` has each event that begins a difference, with its owner. What follows is left out: that
/// owner's events, or with none, all events to the end of the case.
/// `reports` is what both sides report.
pub fn survey(
    rerun: Rerun,
    rules: Rules,
    reports: Reports,
    onsets: &[(u64, Option<OwnerKey>)],
) -> Result<Survey> {
    let mut starts = BTreeMap::<_, Vec<_>>::new();
    onsets.iter().for_each(|&(at, owner)| starts.entry(at).or_default().push(owner));
    let (mut cursor, mut survey) =
        (Cursor::watched(rerun, &[rules], &Usage::default), Survey::default());
    let (mut doubtful, mut unreported) = (FxHashSet::default(), FxHashMap::default());
    while let Some(next) = cursor.peek()?.cloned() {
        let (begun, space) = (starts.get(&next.at), &mut cursor.runs[0].core.space);
        let step = begun.and_then(|_| as_move(space, &next.event));
        let is_tie = step.as_ref().is_some_and(|step| is_step_a_tie(space, step));
        let obstacles = step.map(|step| obstacles(space, &step)).unwrap_or_default();
        space.watcher.take();
        cursor.step()?;
        let space = &mut cursor.runs[0].core.space;
        let (used, object) = (space.watcher.take(), next.event.object().map(Into::into));
        let kind = step_kind(&next.event).filter(|&kind| !reports.contains(Reports::of_step(kind)));
        if let Some(kind) = kind {
            unreported.extend([(None, kind), (object, kind)]);
        }
        match (begun, &next.event) {
            (_, Event::Mark(_)) => {
                doubtful.clear();
                unreported.clear();
            }
            (Some(owners), event) => {
                doubtful.extend(owners.iter().copied());
                let is_tie = is_tie
                    || (step_kind(event) == Some(StepKind::Placement)
                        && is_placement_a_tie(space, event));
                let unreported = owners.iter().find_map(|owner| unreported.get(owner).copied());
                survey.differing.insert(next.at, Surveyed { used, is_tie, obstacles, unreported });
            }
            _ if object.is_none() || doubtful.contains(&None) || doubtful.contains(&object) => {}
            _ => survey.agreeing.extend([used]),
        }
    }
    Ok(survey)
}

fn step_kind(event: &Event) -> Option<StepKind> {
    event.mover().map(|_| match event {
        Event::Move(_) => StepKind::Move,
        Event::Tick(_) => StepKind::Tick,
        _ => StepKind::Placement,
    })
}

fn nudged(place: Place) -> impl Iterator<Item = Place> {
    let nudges = Vec3::AXES.into_iter().flat_map(|axis| [axis * NUDGE, axis * -NUDGE]);
    nudges.map(move |nudge| Place { origin: place.origin + nudge, ..place })
}

/// Before the event, and with its start. A tick is taken for the move that its velocity would make.
fn as_move(space: &Space<Usage>, event: &Event) -> Option<Move> {
    let owner = space.owner(event.object()?.into())?;
    let own =
        owner.place().map(|place| Start { place, rotation: None, footing: owner.contact_state });
    match event {
        Event::Move(step) => Some(Move { from: step.from.or(own), ..(**step).clone() }),
        Event::Tick(tick) if owner.dynamics.velocity != Vec3::ZERO => {
            let velocity = owner.dynamics.velocity;
            let target = own?.place.origin + velocity * tick.dt;
            Some(Move { from: own, velocity, ..Move::new(tick.id, target) })
        }
        _ => None,
    }
}

fn obstacles(space: &mut Space<Usage>, step: &Move) -> Vec<(OwnerKey, CellId)> {
    let mut met = Encounters::of(step.id);
    space.resolve_watched(step, &mut met);
    met.touched().filter_map(|tested| Some((tested.owner()?, tested.cell))).collect()
}

fn is_step_a_tie(space: &mut Space<Usage>, step: &Move) -> bool {
    let (Some(from), Ok(plain)) = (step.from, space.resolve(step)) else { return false };
    nudged(from.place).any(|place| {
        let other = space.resolve(&Move { from: Some(Start { place, ..from }), ..step.clone() });
        other.is_ok_and(|other| Tolerance::MILLIMETRE.step_difference(&plain, &other).is_some())
    })
}

/// After the event, since a spawn's object is not there before it.
fn is_placement_a_tie(space: &mut Space<Usage>, event: &Event) -> bool {
    let searched = event.mover().zip(event.place());
    searched.is_some_and(|(id, place)| {
        let plain = space.find_placement(id, place);
        nudged(place).any(|place| match (plain, space.find_placement(id, place)) {
            (Some(plain), Some(other)) => {
                plain.cell != other.cell
                    || !Tolerance::MILLIMETRE.same_point(plain.origin, other.origin)
            }
            (plain, other) => plain.is_some() != other.is_some(),
        })
    })
}
