//! Which scenes are wanted, and what the sides themselves reported of each.

use std::collections::BTreeMap;
use std::iter::once;

use anyhow::Result;
use floodmark_physics::event::{Event, Place};
use floodmark_physics::id::OwnerKey;
use floodmark_physics::results::Moved;

use super::ComparedSide;
use crate::analysis::explain::reported::Results;
use crate::diff::{CellsChange, ChangedOwner, MovesChange};
use crate::replay::spool::Spool;
use crate::report::html::listing::Subject;
use crate::report::html::scene::Topic;
use crate::snapshot::EventStamp;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// Which of the changed owners or subjects it is for.
    pub row: usize,
    pub owner: OwnerKey,
    pub when: EventStamp,
    pub topic: Topic,
    /// What the sides reported, for those that cannot be looked into.
    pub changed: Option<&'a ChangedOwner>,
    pub cells: Option<&'a CellsChange>,
    results: &'a [Results],
}

impl<'a> Request<'a> {
    /// The scenes that show how the owners changed. With a capture, one of cells has the shapes.
    pub fn of_changes(owners: &[&'a ChangedOwner], has_capture: bool) -> Vec<Self> {
        let mut requests = Vec::new();
        for (row, &changed) in owners.iter().enumerate() {
            let mut want = |topic, when, cells| {
                let (owner, changed) = (changed.owner, Some(changed));
                requests.push(Self { row, owner, when, topic, changed, cells, results: &[] });
            };
            // A mover's cells follow from its steps, so those come first.
            for (topic, steps) in [
                (Topic::Placement, &changed.placements),
                (Topic::Walk, &changed.moves),
                (Topic::Tick, &changed.ticks),
            ] {
                steps.iter().for_each(|steps| want(topic, steps.when(), None));
            }
            let emptied = changed.emptied.iter().filter(|_| changed.emptied != changed.cells);
            for change in changed.cells.iter().chain(emptied) {
                want(Topic::Cells, change.when, Some(change));
            }
            let shapes = changed.shapes.first().map(|change| change.when);
            if let Some(when) = shapes.or(changed.presence.map(|change| change.when))
                && !(has_capture && changed.cells.as_ref().is_some_and(|cells| cells.when == when))
            {
                want(Topic::Shapes, when, None);
            }
        }
        requests.sort_by_key(|request| (request.row, request.when.at));
        requests
    }

    /// The cells of each.
    pub fn of_subjects(subjects: &[&'a Subject]) -> Vec<Self> {
        let request = |(row, subject): (usize, &&'a Subject)| Self {
            row,
            owner: subject.owner,
            when: EventStamp { at: Some(subject.at), count: None },
            topic: Topic::Cells,
            changed: None,
            cells: None,
            results: &subject.results,
        };
        subjects.iter().enumerate().map(request).collect()
    }

    /// The step of each whose event is one. Only rule sets can show that of another mover.
    pub fn of_steps(
        subjects: &[&'a Subject],
        compared: &[ComparedSide; 2],
        events: &Spool,
    ) -> Result<Vec<Self>> {
        let mut due = BTreeMap::<_, Vec<_>>::new();
        for request in Self::of_subjects(subjects) {
            due.entry(subjects[request.row].at).or_default().push(request);
        }
        let are_rule_sets = compared.iter().all(|side| side.rules.is_some());
        let (mut steps, last) = (Vec::new(), due.keys().max().copied());
        for prepared in events.events() {
            let prepared = prepared?;
            if Some(prepared.at) > last {
                break;
            }
            // The loads that an event needs have its number too.
            let Some(owner) = prepared.event.mover().map(OwnerKey::from) else { continue };
            let requests = due.remove(&prepared.at).unwrap_or_default();
            let topic = match prepared.event {
                Event::Move(_) => Topic::Walk,
                Event::Tick(_) => Topic::Tick,
                _ => Topic::Placement,
            };
            let requests = requests.into_iter().filter(|one| are_rule_sets || one.owner == owner);
            steps.extend(requests.map(|request| Self { owner, topic, ..request }));
        }
        Ok(steps)
    }

    pub fn moves(&self) -> Option<&'a MovesChange> {
        match self.topic {
            Topic::Walk => self.changed?.moves.as_ref(),
            Topic::Placement => self.changed?.placements.as_ref(),
            Topic::Tick => self.changed?.ticks.as_ref(),
            Topic::Cells | Topic::Shapes => None,
        }
    }

    /// What a side reported of a subject. A lone build is both sides.
    pub fn said(&self, side: usize) -> Option<&'a Results> {
        self.results.get(side).or(self.results.last())
    }

    /// What a side said of the step, and of the later ones that differ.
    pub fn reported_steps(&self, side: usize) -> Vec<&'a Moved> {
        let Some(MovesChange::Steps(steps)) = self.moves() else {
            let step = self.said(side).and_then(|said| said.step.as_ref());
            return step.iter().filter(|_| self.topic.is_step()).map(|step| &step.1).collect();
        };
        let steps = once(&steps.first).chain(&steps.further);
        steps.map_while(|step| [&step.before, &step.after][side].as_deref()).collect()
    }

    /// Where a side said that those steps ended.
    pub fn reported_ends(&self, side: usize) -> Vec<Place> {
        if let Some(MovesChange::Lines { before, after }) = self.moves() {
            return [before, after][side].iter().map(|line| line.place).collect();
        }
        (self.reported_steps(side).into_iter())
            .take_while(|result| result.ok || self.topic == Topic::Walk)
            .map(|result| result.place)
            // The tick of an object that is out of the world ends nowhere.
            .take_while(|place| self.topic != Topic::Tick || place.cell.is_valid())
            .collect()
    }
}
