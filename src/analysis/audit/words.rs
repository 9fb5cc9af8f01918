//! One finding in a sentence.

use super::finding::{BlockedWalk, Detail, Finding, Named, Stopper, face};
use crate::analysis::explain::words;
use crate::diff::describe;
use crate::support::text::listed;

const MOST_CELLS: usize = 3;

/// `0x7A9B4010 setup 0x020000BA "Door"`
pub fn owner(Named { key, model, name }: &Named) -> String {
    format!("{key} {}", describe::model(Some(*model), name.as_deref()))
}

pub fn stopper(stopper: &Stopper) -> String {
    match stopper {
        Stopper::Owner(named) => owner(named),
        Stopper::World(obstacle, cell) => words::obstacle(*obstacle, *cell),
        Stopper::Edge => "the edge of a drop".to_owned(),
        Stopper::Unknown => "something that retail does not meet".to_owned(),
    }
}

pub fn sentence(Finding { place, detail, .. }: &Finding) -> String {
    let at = words::place(Some(*place));
    match detail {
        Detail::Unlisted { cells, listed: own, part } => {
            let [width, height] = face(part);
            let names: Vec<_> = cells.iter().map(ToString::to_string).collect();
            let lists = match (own.is_empty(), cells.len()) {
                (true, _) => "and no cell lists it",
                (_, 1) => "which does not list it",
                _ => "which do not list it",
            };
            format!(
                "A part {width:.2} m wide and {height:.2} m high is in {}, {lists}. A mover there passes through.",
                listed(&names, MOST_CELLS)
            )
        }
        Detail::OutsideCell(found) => format!("I{}.", &words::stray(*found, place.cell)[1..]),
        Detail::NotPlaced { is_lost: true } => {
            format!("Its placement at {at} found no cell, so it is listed nowhere.")
        }
        Detail::NotPlaced { is_lost: false } => format!("Its placement at {at} failed."),
        Detail::WalkBlocked(walk) => {
            let BlockedWalk { recorded, shortfall, has_way_round, .. } = **walk;
            format!(
                "The replay is stopped at {at} by {}, and event {} has the mover {shortfall:.1} m farther on.{}",
                stopper(&walk.stopper),
                recorded.1,
                if has_way_round { " A short way round exists." } else { "" }
            )
        }
    }
}
