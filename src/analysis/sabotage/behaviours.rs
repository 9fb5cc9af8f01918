//! Which behaviours a corpus uses, and in which cases.

use std::collections::BTreeMap;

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
    /// In the order of the traces' names.
    pub cases: Vec<UsingCase>,
    /// No trace uses it, and no case that does was found on this world.
    pub cannot_be_shown: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct UsingCase {
    pub trace: String,
    /// The trace's file name, with its folders under `traces/`.
    pub file: String,
    /// The number of its mark, and its name. `None` for what comes before any mark.
    pub mark: Option<(u64, String)>,
}

/// The behaviours that each case of a trace uses under `retail`.
pub fn of_cases(rerun: Rerun) -> Result<BTreeMap<Option<(u64, String)>, Behaviours>> {
    let mut cursor = Cursor::watched(rerun, &[Rules::RETAIL], &Usage::default);
    let (mut cases, mut mark) = (BTreeMap::new(), None);
    let mut used = Behaviours::default();
    while let Some(prepared) = cursor.step()? {
        used |= cursor.runs[0].space().watcher.take();
        if let Event::Mark(name) = prepared.event {
            cases.insert(mark.replace((prepared.at, name)), std::mem::take(&mut used));
        }
    }
    cases.insert(mark, used);
    Ok(cases)
}
