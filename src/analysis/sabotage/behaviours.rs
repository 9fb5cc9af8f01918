//! Which behaviours a corpus uses, and in which cases.

use anyhow::Result;
use floodmark_physics::Rules;
use floodmark_physics::behaviour::{Behaviour, Behaviours, Usage};
use floodmark_physics::event::Event;

use crate::replay::Cursor;
use crate::replay::rerun::Rerun;

/// What a corpus does with one behaviour.
pub struct Coverage {
    pub behaviour: Behaviour,
    /// Why the project does not expect a trace to use it.
    pub excuse: Option<String>,
    /// Those whose own objects use it come first.
    pub cases: Vec<UsingCase>,
    /// No trace uses it, and no case that does was found on this world.
    pub cannot_be_shown: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct UsingCase {
    /// It is the statics of a landblock that use it, and none of the case's own objects.
    pub is_by_load: bool,
    pub trace: String,
    /// The trace's file name, with its folders under `traces/`.
    pub file: String,
    /// The number of its mark, and its name. `None` for what comes before any mark.
    pub mark: Option<(u64, String)>,
}

/// A case's mark, and what its objects and its loads use.
pub type CaseUsage = (Option<(u64, String)>, [Behaviours; 2]);

/// The behaviours that each case of a trace uses under `retail`.
pub fn of_cases(rerun: Rerun) -> Result<Vec<CaseUsage>> {
    let mut cursor = Cursor::watched(rerun, &[Rules::RETAIL], &Usage::default);
    let (mut cases, mut case) = (Vec::new(), CaseUsage::default());
    while let Some(prepared) = cursor.step()? {
        case.1[usize::from(prepared.event.object().is_none())] |=
            cursor.runs[0].space().watcher.take();
        if let Event::Mark(name) = prepared.event {
            cases.push(std::mem::replace(
                &mut case,
                (Some((prepared.at, name)), Default::default()),
            ));
        }
    }
    cases.push(case);
    Ok(cases)
}
