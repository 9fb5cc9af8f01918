//! Changed owners gathered by Setup and kind of change, with repeats across captures merged.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use floodmark_physics::id::ModelId;

use crate::diff::verdict::{CaptureResult, Report};
use crate::diff::{ChangedOwner, describe};

/// Owners of one model whose shapes changed in the same way, for the same causes.
pub struct Group<'a> {
    pub model: Option<ModelId>,
    /// The change of shapes in words, if they changed.
    pub shapes: Option<String>,
    pub causes: &'a [String],
    pub entries: Vec<GroupedOwner<'a>>,
}

/// One owner's change, as the first capture that shows it has it.
pub struct GroupedOwner<'a> {
    pub changed: &'a ChangedOwner,
    pub captures: Vec<&'a CaptureResult>,
}

impl GroupedOwner<'_> {
    /// Lower is more alarming.
    fn rank(&self) -> u8 {
        let changed = self.changed;
        match changed {
            _ if changed.is_harmless => 4,
            _ if changed.emptied.is_some() => 0,
            _ if changed.steps().next().is_some() || changed.lost_a_reached_cell() => 1,
            _ if changed.presence.is_some() || changed.cells.is_some() => 2,
            _ => 3,
        }
    }

    /// Its shapes changed, and nothing else did.
    pub fn is_shapes_only(&self) -> bool {
        self.rank() == 3
    }
}

/// What is broken comes first, then the most alarming, and then the largest.
pub fn groups(report: &Report) -> Vec<Group<'_>> {
    let mut gathered = BTreeMap::<_, BTreeMap<_, GroupedOwner>>::new();
    for (capture, changed) in report.changed() {
        // Emptied and harmless owners have groups of their own, which go first and last.
        let shapes = changed.shapes.first().map(describe::shapes);
        let group = (
            (changed.is_harmless, changed.emptied.is_none(), changed.direction),
            changed.model,
            shapes,
            &changed.causes[..],
        );
        let cells = [&changed.cells, &changed.emptied].map(|change| {
            change.as_ref().map(|change| (&change.before, &change.after, &change.still_reached))
        });
        let presence = changed.presence.as_ref().map(describe::presence);
        let moves = changed.steps().map(describe::moves).collect::<Vec<_>>();
        let entries = gathered.entry(group).or_default();
        let entry = entries.entry((changed.owner, cells, presence, moves));
        entry.or_insert(GroupedOwner { changed, captures: Vec::new() }).captures.push(capture);
    }

    let mut groups: Vec<_> = (gathered.into_iter())
        .map(|((_, model, shapes, causes), entries)| {
            let mut entries: Vec<_> = entries.into_values().collect();
            entries.sort_by_key(GroupedOwner::rank);
            Group { model, shapes, causes, entries }
        })
        .collect();
    groups.sort_by_key(|group| {
        (
            Reverse(group.entries[0].changed.direction),
            group.entries[0].rank(),
            Reverse(group.entries.len()),
        )
    });
    groups
}
