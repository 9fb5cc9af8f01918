//! One owner's two histories, walked side by side.

use anyhow::{Result, ensure};

use super::{
    Aspect, CellsChange, ChangedOwner, Compared, MovesChange, Options, Presence, PresenceChange,
    ShapesChange, steps,
};
use crate::event::Missing;
use crate::id::{CellId, ModelId, OwnerKey};
use crate::observation::{Reports, Route, Shape};
use crate::snapshot::{Change, History, MoveLine, Record, What, When};

/// What is the same for every owner of two records.
pub(super) struct Comparison<'a> {
    options: &'a Options,
    common: Reports,
    /// Match changes by the capture's events, else by each owner's own count.
    by_at: bool,
}

/// Orders one owner's changes: the time, then which of the events that share that time.
type Key = (u64, u64);

/// One side's state as its changes are applied.
struct Side<'a> {
    changes: std::iter::Peekable<std::vec::IntoIter<(Key, &'a Change)>>,
    shapes: Option<(ModelId, &'a [Shape])>,
    cells: Option<(Option<Route>, &'a [CellId])>,
    missing: Option<Missing>,
}

/// What either side changed at one moment.
#[derive(Default)]
struct Moment {
    when: When,
    shapes: bool,
    cells: bool,
}

impl<'a> Comparison<'a> {
    pub fn new(
        before: &Record,
        after: &Record,
        common: Reports,
        options: &'a Options,
    ) -> Result<Self> {
        let clocks = [before, after].map(|record| record.owners.values().find_map(first_moment));
        let by_at = clocks.iter().flatten().all(|when| when.at.is_some());
        ensure!(
            by_at || clocks.iter().flatten().all(|when| when.count.is_some()),
            "a snapshot cannot be compared with observations, which count events differently; \
             write both with the same `replay --format`"
        );
        Ok(Self { options, common, by_at })
    }

    fn compares(&self, aspect: Aspect) -> bool {
        self.options.compares(aspect, self.common)
    }

    pub fn owner(
        &self,
        owner: OwnerKey,
        [before, after]: [&History; 2],
        steps: Option<&mut steps::Comparer>,
    ) -> (Option<ChangedOwner>, Compared) {
        let mut changed = ChangedOwner {
            owner,
            name: None,
            model: after.model.or(before.model),
            presence: None,
            shapes: Vec::new(),
            cells: None,
            emptied: None,
            floods_differing: 0,
            moves: None,
            causes: Vec::new(),
        };
        let mut compared = Compared::default();

        let mut sides = [before, after].map(|history| self.side(history));
        while let Some(moment) = next_moment(&mut sides) {
            self.moment(&moment, &sides, &mut changed, &mut compared);
        }
        if self.compares(Aspect::Moves) {
            compared.moves = before.steps().max(after.steps());
            changed.moves = match steps {
                Some(steps) => steps.take(owner).map(MovesChange::Steps),
                None => first_differing_line(&before.moves, &after.moves),
            };
        }
        if compared.inventories + compared.floods + compared.moves > 0 {
            compared.owners = 1;
        }

        if changed.aspects().is_empty() {
            return (None, compared);
        }
        changed.name = after.name.clone().or_else(|| before.name.clone());
        (Some(changed), Compared { owners: 1, ..compared })
    }

    fn side<'h>(&self, history: &'h History) -> Side<'h> {
        let mut keyed = Vec::with_capacity(history.changes.len());
        let mut last = (None, 0, 0);
        for change in &history.changes {
            let rank = match change.what {
                What::Missing(_) => 0,
                What::Gone => 1,
                What::Shapes { .. } if self.common.contains(Reports::SHAPES) => 2,
                What::Cells { .. } if self.common.contains(Reports::CELLS) => 3,
                _ => continue,
            };
            let count = change.when.count.unwrap_or_default();
            let time = match change.when.at {
                Some(at) if self.by_at => at,
                _ => u64::from(count.events) << 1 | u64::from(count.by_load),
            };
            // Several loads can share one count. Within one event the ranks only rise.
            let (last_time, last_turn, last_rank) = last;
            let turn =
                if last_time == Some(time) { last_turn + u64::from(rank <= last_rank) } else { 0 };
            last = (Some(time), turn, rank);
            keyed.push(((time, turn), change));
        }
        Side { changes: keyed.into_iter().peekable(), shapes: None, cells: None, missing: None }
    }

    fn moment(
        &self,
        moment: &Moment,
        [before, after]: &[Side; 2],
        changed: &mut ChangedOwner,
        compared: &mut Compared,
    ) {
        let when = moment.when;
        let presence = PresenceChange { when, before: before.presence(), after: after.presence() };
        if self.compares(Aspect::Presence) {
            compared.owners |= u64::from(presence.before.present || presence.after.present);
            if presence.before != presence.after {
                changed.presence.get_or_insert(presence);
            }
        }
        let one_is_absent = presence.before.present != presence.after.present;
        if one_is_absent && self.options.filter.ignores_aspect(Aspect::Presence) {
            return;
        }

        if moment.shapes && self.compares(Aspect::Shapes) {
            compared.inventories += 1;
            let models = [before, after].map(|side| side.shapes.map(|(model, _)| model));
            let [old, new] = [before, after].map(|side| side.shapes.unwrap_or_default().1);
            let other_model = models[0] != models[1] && !one_is_absent;
            // Order counts, since a mover meets shapes in their order.
            let field = std::iter::zip(old, new)
                .find_map(|(old, new)| self.options.tolerance.shape_difference(old, new));
            if other_model || field.is_some() || old.len() != new.len() {
                changed.shapes.push(ShapesChange {
                    when,
                    models,
                    before: old.to_vec(),
                    after: new.to_vec(),
                    field,
                    kinds_only: false,
                });
            }
        }

        if moment.cells && self.compares(Aspect::Cells) {
            compared.floods += 1;
            let [(old_route, old), (new_route, new)] =
                [before, after].map(|side| side.cells.unwrap_or_default());
            if old != new {
                let routes = [old_route, new_route];
                let change = || CellsChange {
                    when,
                    before: old.into(),
                    after: new.into(),
                    routes,
                    still_reached: None,
                    possibly_rounding: Vec::new(),
                };
                changed.floods_differing += 1;
                changed.cells.get_or_insert_with(change);
                if new.is_empty() {
                    changed.emptied.get_or_insert_with(change);
                }
            }
        }
    }
}

impl Side<'_> {
    fn presence(&self) -> Presence {
        Presence { present: self.shapes.is_some() || self.cells.is_some(), missing: self.missing }
    }
}

fn first_moment(history: &History) -> Option<When> {
    let of_change = history.changes.first().map(|change| change.when);
    of_change.or(history.moves.first().map(|line| line.when))
}

/// Applies both sides' changes at the earliest key that either has left.
fn next_moment(sides: &mut [Side; 2]) -> Option<Moment> {
    let key = sides.iter_mut().filter_map(|side| side.changes.peek().map(|next| next.0)).min()?;
    let mut moment = Moment::default();
    for side in sides {
        side.missing = None;
        while let Some((_, change)) = side.changes.next_if(|next| next.0 == key) {
            moment.when.at = moment.when.at.or(change.when.at);
            moment.when.count = moment.when.count.or(change.when.count);
            match &change.what {
                What::Missing(missing) => side.missing = Some(*missing),
                What::Gone => (side.shapes, side.cells) = (None, None),
                What::Shapes { model, shapes } => side.shapes = Some((*model, shapes)),
                What::Cells { route, cells } => side.cells = Some((*route, cells)),
            }
            moment.shapes |= matches!(change.what, What::Shapes { .. } | What::Gone);
            moment.cells |= matches!(change.what, What::Cells { .. } | What::Gone);
        }
    }
    Some(moment)
}

fn first_differing_line(before: &[MoveLine], after: &[MoveLine]) -> Option<MovesChange> {
    let text = |line: &MoveLine| (line.when.count, line.what, line.place, line.derived);
    let n = (0..before.len().max(after.len()))
        .find(|&n| before.get(n).map(text) != after.get(n).map(text))?;
    Some(MovesChange::Lines { before: before.get(n).cloned(), after: after.get(n).cloned() })
}
