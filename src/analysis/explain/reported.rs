//! What an outside engine said of an owner, to set beside a rule set's account. It reports its
//! results, and not its decisions.

use std::fmt::{self, Display, Formatter};

use floodmark_physics::id::OwnerKey;
use floodmark_physics::results::{Cells, Moved, Shape, StepKind};
use serde_json::{Value, json};

use super::same_shapes;
use crate::diff::{StepChange, Tolerance, describe};
use crate::observation::{answer_name, wire};
use crate::snapshot::{ChangeKind, EventStamp, ShapeText, Snapshot};
use crate::support::text::{BOLD, GREEN, RED, listed, printable};

/// An owner just after an event. What a side does not report, or does not have, is `None`.
#[derive(Debug, Clone, Default)]
pub struct Results {
    pub shapes: Option<Vec<Shape>>,
    pub cells: Option<Cells>,
    pub step: Option<(StepKind, Moved)>,
}

#[derive(Debug, Clone)]
pub struct Reported {
    /// The rule set and the engine.
    pub builds: [String; 2],
    pub results: [Results; 2],
    pub tolerance: Tolerance,
}

impl Results {
    pub fn of(snapshot: &Snapshot, owner: OwnerKey, at: u64) -> Self {
        let Some(history) = snapshot.owners.get(&owner) else { return Self::default() };
        let step = history.steps.iter().find(|step| step.when.at == Some(at));
        let mut results =
            Self { step: step.map(|step| (step.kind, step.result)), ..Self::default() };
        for change in history.changes.iter().take_while(|change| change.when.at <= Some(at)) {
            match &change.kind {
                ChangeKind::Shapes(inventory) => results.shapes = Some(inventory.shapes.clone()),
                ChangeKind::Cells(flood) => results.cells = Some(flood.cells.clone()),
                ChangeKind::Gone => (results.shapes, results.cells) = (None, None),
                ChangeKind::Missing(_) | ChangeKind::Misplaced(_) => {}
            }
        }
        results
    }
}

impl Reported {
    /// For each thing that the engine reports: its name, and the engine's value or both sides'.
    fn rows(&self) -> Vec<(String, Option<String>, String)> {
        let [own, said] = &self.results;
        let mut rows = Vec::new();
        if let Some((kind, result)) = &said.step {
            let field = match &own.step {
                Some((_, own)) => self.tolerance.step_difference(own, result),
                None => Some(answer_name(*kind)),
            };
            rows.push(match field {
                None => (format!("the {}", kind.noun()), None, describe::result(*kind, result)),
                Some(field) => {
                    let [before, after] =
                        [own, said].map(|side| side.step.clone().map(|step| Box::new(step.1)));
                    let change = StepChange {
                        kind: *kind,
                        when: EventStamp::default(),
                        derived: false,
                        field,
                        before,
                        after,
                    };
                    let [before, after] = describe::results(&change);
                    (format!("the {}", describe::step(&change)), Some(before), after)
                }
            });
        }
        let words = |items: Vec<String>| {
            if items.is_empty() { "none".to_owned() } else { listed(&items, usize::MAX) }
        };
        if let Some(cells) = &said.cells {
            let text = |cells: &Cells| words(cells.iter().map(ToString::to_string).collect());
            let before = own.cells.clone().unwrap_or_default();
            rows.push((
                "its cells".to_owned(),
                (before != *cells).then(|| text(&before)),
                text(cells),
            ));
        }
        if let Some(shapes) = &said.shapes {
            let text = |shapes: &[Shape]| {
                words(shapes.iter().map(|shape| ShapeText(shape).to_string()).collect())
            };
            rows.push(match own.shapes.as_deref().unwrap_or_default() {
                before if same_shapes(before, shapes, self.tolerance) => {
                    ("its shapes".to_owned(), None, describe::inventory(shapes))
                }
                before => ("its shapes".to_owned(), Some(text(before)), text(shapes)),
            });
        }
        rows
    }

    pub fn json(&self) -> Value {
        let said = &self.results[1];
        json!({
            "build": self.builds[1],
            "shapes": said.shapes.as_ref().map(|shapes| shapes.iter().map(wire::Shape::from).collect::<Vec<_>>()),
            "cells": said.cells.as_deref(),
            "step": said.step.as_ref().map(|(kind, result)| wire::StepResult::new(*kind, result)),
            "differs": self.rows().iter().any(|row| row.1.is_some()),
        })
    }
}

impl Display for Reported {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let [own, engine] = self.builds.each_ref().map(|build| printable(build));
        writeln!(
            f,
            "{BOLD}What the engine reports{BOLD:#}   {RED}− {own}{RED:#}   {GREEN}+ {engine}{GREEN:#}"
        )?;
        let rows = self.rows();
        if rows.is_empty() {
            writeln!(f, "  Nothing on this owner at this event.")?;
        }
        rows.iter().try_for_each(|row| match row {
            (name, None, same) => writeln!(f, "  Both agree on {name}: {same}"),
            (name, Some(before), after) => writeln!(
                f,
                "  Not the same: {name}\n    {RED}− {before}{RED:#}\n    {GREEN}+ {after}{GREEN:#}"
            ),
        })
    }
}
