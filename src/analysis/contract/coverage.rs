//! Whether every cell that an owner's collision geometry is in lists it, all through a capture.
//!
//! Only the built-in core has geometry. For any other build, a named rule set stands in that gives
//! the owner the same shapes and takes it to the same places, and the cells are the build's own.

use anyhow::{Result, bail};
use floodmark_physics::event::{Event, Place};
use floodmark_physics::geometry::Rotation;
use floodmark_physics::id::{CellId, LandblockId, OwnerKey};
use floodmark_physics::results::{BspShape, Cells, Moved, Shape};
use floodmark_physics::world::World;
use floodmark_physics::{Answer, Rules, Space};
use rustc_hash::{FxHashMap, FxHashSet};

use super::After;
use crate::analysis::listing::unlisted;
use crate::diff::{Coverage, Tolerance, client_log};
use crate::engine::builtin::is_past_limit;
use crate::observation::Reports;
use crate::replay::Cursor;
use crate::replay::rerun::Rerun;
use crate::replay::spool::Spool;
use crate::snapshot::{ChangeKind, History, Snapshot};

pub(super) fn of(
    mut owners: FxHashSet<OwnerKey>,
    world: &World,
    spool: &Spool,
    after: After,
    tolerance: Tolerance,
) -> Result<FxHashMap<OwnerKey, Coverage>> {
    let (rule_sets, said) = match after {
        After::Rules(rules) => (vec![rules], None),
        After::Snapshot(said) => {
            let mut named = Rules::SETS.map(|(_, rules)| rules).to_vec();
            named.sort_by_key(|rules| *rules != Rules::RETAIL);
            (named, Some(said))
        }
    };
    // No other build rounds as the core does.
    let is_fine = tolerance.metres() < Tolerance::MILLIMETRE.metres();
    let tolerance = if is_fine { Tolerance::MILLIMETRE } else { tolerance };
    let mut found = FxHashMap::default();
    for rules in rule_sets {
        if owners.is_empty() {
            break;
        }
        let followed = owners.iter().map(|&key| (key, Followed::default())).collect();
        match (Pass { said, tolerance, followed }).run(Rerun::whole(world, spool), rules) {
            Err(error) if said.is_some() && is_past_limit(&error) => {}
            judged => found.extend(judged?),
        }
        owners.retain(|owner| !found.contains_key(owner));
    }
    if let Some(owner) = owners.iter().min() {
        bail!(
            "where the geometry of {owner} is cannot be told, since the build gives it the shapes \
             or the places of no named rule set, or does not report its steps; leave it out with \
             --ignore, or take the term out"
        );
    }
    Ok(found)
}

/// One replay under one rule set.
struct Pass<'a> {
    /// The build's results, unless it is that rule set.
    said: Option<&'a Snapshot>,
    tolerance: Tolerance,
    followed: FxHashMap<OwnerKey, Followed>,
}

#[derive(Default)]
struct Followed {
    /// `None` until the rule set has made it.
    coverage: Option<Coverage>,
    /// The rule set's geometry is no longer the build's.
    has_departed: bool,
    /// How many of the build's steps have been passed.
    steps: usize,
    /// As it was last found covered. Most ticks change none of it.
    last: Option<(Option<Place>, Rotation, Vec<Shape>, Cells)>,
}

impl Followed {
    fn is_settled(&self) -> bool {
        self.has_departed || matches!(self.coverage, Some(Coverage::Uncovered { .. }))
    }
}

impl<'a> Pass<'a> {
    /// The owners that this rule set can answer for.
    fn run(mut self, rerun: Rerun, rules: Rules) -> Result<Vec<(OwnerKey, Coverage)>> {
        let mut cursor = Cursor::new(rerun, &[rules]);
        let (mut touched, mut near_loads) = (Vec::new(), FxHashSet::<LandblockId>::default());
        while let Some(prepared) = cursor.step()? {
            let (at, event) = (prepared.at, &prepared.event);
            if let Some(answer) = &cursor.runs[0].answer {
                self.follow_step(answer, at);
            }
            touched.extend(event.object().map(OwnerKey::from));
            if let Event::Load(id) = *event {
                near_loads.extend(id.neighbours().chain([id]));
            }
            // A flood may wait for a neighbour, so loads in a row count as one.
            let is_load = |event: &Event| matches!(event, Event::Load(_));
            let next = cursor.peek()?;
            if next.is_some_and(|next| next.at == at || (is_load(event) && is_load(&next.event))) {
                continue;
            }
            let space = cursor.space();
            if !near_loads.is_empty() {
                let is_near = |cell: CellId| near_loads.contains(&cell.landblock());
                for owner in space.owners().filter(|owner| owner.cell.is_some_and(is_near)) {
                    self.followed.entry(owner.key).and_modify(|followed| followed.last = None);
                    touched.push(owner.key);
                }
                near_loads.clear();
            }
            touched.drain(..).for_each(|key| self.judge(space, key, at));
        }
        let judged =
            std::mem::take(&mut self.followed).into_iter().filter_map(|(key, followed)| {
                let history = self.history(key);
                let changes = || history.iter().flat_map(|history| &history.changes);
                let is_elsewhere = followed.has_departed
                    || (followed.coverage.is_none() && history.is_some_and(History::has_results))
                    || changes().any(|change| matches!(change.kind, ChangeKind::Misplaced(_)));
                (!is_elsewhere).then(|| (key, followed.coverage.unwrap_or(Coverage::NoGeometry)))
            });
        Ok(judged.collect())
    }

    fn history(&self, key: OwnerKey) -> Option<&'a History> {
        self.said?.owners.get(&key)
    }

    /// Notes whether the build took the mover to where the rule set did.
    fn follow_step(&mut self, Answer { mover, kind, result }: &Answer, at: u64) {
        let (key, history) = ((*mover).into(), self.history((*mover).into()));
        let followed = self.followed.get_mut(&key).filter(|one| !one.is_settled());
        let Some(followed) = followed.filter(|_| self.said.is_some()) else { return };
        let steps = history.iter().flat_map(|history| {
            (followed.steps..history.steps.len()).map(|index| (index, history.steps.get(index)))
        });
        let mut so_far = steps.take_while(|(_, step)| step.when.at <= Some(at));
        let step = so_far.find(|(_, step)| (step.when.at, step.kind) == (Some(at), *kind));
        let Some((index, step)) = step else { return followed.has_departed = true };
        let Moved { place, rotation, unknown, .. } = step.result;
        let rotation = result.rotation.map(|own| rotation.unwrap_or(own));
        let there = Moved { place, rotation, unknown, ..result.clone() };
        followed.steps = index + 1;
        followed.has_departed = self.tolerance.step_difference(result, &there).is_some();
    }

    fn judge(&mut self, space: &Space, key: OwnerKey, at: u64) {
        let history = self.history(key);
        let Some(followed) = self.followed.get_mut(&key).filter(|one| !one.is_settled()) else {
            return;
        };
        let Some(owner) = space.owner(key) else { return };
        followed.coverage.get_or_insert(Coverage::NoGeometry);
        if owner.cell.is_none() {
            return;
        }
        let shapes = &owner.collision.shapes;
        let listed = match self.said {
            None => space.flood_set(key),
            Some(said) => {
                let own = history.and_then(|history| client_log::registration(history, at));
                let (theirs, cells) = own.map(|own| (own.shapes, own.cells)).unwrap_or_default();
                if said.reports.contains(Reports::SHAPES)
                    && !is_same_geometry(shapes, &theirs, self.tolerance)
                {
                    return followed.has_departed = true;
                }
                cells.unwrap_or_default()
            }
        };
        let now = (owner.place(), owner.frame.rotation(), shapes.clone(), listed);
        if shapes.is_empty() || followed.last.as_ref() == Some(&now) {
            return;
        }
        let cells: Vec<_> = unlisted(space, owner, &now.3).into_iter().map(|part| part.0).collect();
        followed.coverage = Some(if cells.is_empty() {
            Coverage::Covered
        } else {
            Coverage::Uncovered { at: Some(at), cells }
        });
        followed.last = Some(now);
    }
}

/// A part's bounding sphere is no geometry.
fn is_same_geometry(own: &[Shape], other: &[Shape], tolerance: Tolerance) -> bool {
    let is_same = |(own, other): (&Shape, &Shape)| {
        let other = match (own, *other) {
            (Shape::Bsp(own), Shape::Bsp(part)) => {
                Shape::Bsp(BspShape { bounds: own.bounds, ..part })
            }
            (_, other) => other,
        };
        tolerance.shape_difference(own, &other).is_none()
    };
    own.len() == other.len() && std::iter::zip(own, other).all(is_same)
}
