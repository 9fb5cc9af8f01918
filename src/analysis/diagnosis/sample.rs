//! A capture cut down to some of its differences, so that many rule sets can be tried on them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use floodmark_physics::event::{Event, Prepared};
use floodmark_physics::id::{LandblockId, ObjectId, OwnerKey};
use rustc_hash::{FxHashMap, FxHashSet};

use super::evidence::{Exhibit, Side};
use crate::replay::spool::Spool;
use crate::snapshot::{EventStamp, History, Snapshot};

/// With more objects than this in a case, a mover gets only those that it hit as its obstacles.
const MOST_IN_A_CASE: usize = 64;
const MOST_EVENTS: usize = 10_000;

/// One owner's difference in one case.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pick {
    pub owner: OwnerKey,
    pub at: u64,
    pub hit: Vec<ObjectId>,
}

pub struct Sample {
    spool: Spool,
    said: Side,
    is_after: bool,
    owners: FxHashSet<OwnerKey>,
    /// With none, no other static can matter.
    has_steps: bool,
    /// The number of its last event.
    pub until: u64,
}

/// The objects that are there during the case of each of these events, unless they are too many.
fn company(spool: &Spool, events: &BTreeSet<u64>) -> Result<FxHashSet<OwnerKey>> {
    let (mut company, mut standing, mut gone) = (FxHashSet::default(), BTreeSet::new(), Vec::new());
    let mut end_case =
        |start: u64, end: u64, standing: &BTreeSet<ObjectId>, gone: &mut Vec<ObjectId>| {
            if events.range(start..end).next().is_some()
                && standing.len() + gone.len() <= MOST_IN_A_CASE
            {
                company.extend(standing.iter().chain(&*gone).map(|&id| OwnerKey::from(id)));
            }
            gone.clear();
        };
    let mut start = 0;
    for prepared in spool.events() {
        let prepared = prepared?;
        match prepared.event {
            Event::Mark(_) => end_case(
                std::mem::replace(&mut start, prepared.at),
                prepared.at,
                &standing,
                &mut gone,
            ),
            Event::Spawn(spawn) => drop(standing.insert(spawn.id)),
            Event::Despawn(id) => gone.extend(standing.take(&id)),
            _ if standing.len() + gone.len() > MOST_IN_A_CASE
                && Some(&prepared.at) > events.last() =>
            {
                break;
            }
            _ => {}
        }
    }
    end_case(start, u64::MAX, &standing, &mut gone);
    Ok(company)
}

/// The stretches in which none of a sample's objects exists. Of each, only the last mark matters,
/// and what is loaded at its end.
#[derive(Default)]
struct Gaps {
    standing: FxHashSet<ObjectId>,
    loaded: FxHashSet<LandblockId>,
    /// The last load or unload of each landblock, and under `None` the last mark.
    waiting: BTreeMap<Option<LandblockId>, Prepared>,
}

impl Gaps {
    /// The events to play in place of this one.
    fn shorten(&mut self, prepared: Prepared) -> Vec<Prepared> {
        let subject = match prepared.event {
            Event::Mark(_) => None,
            Event::Load(id) | Event::Unload(id) => Some(id),
            ref event => {
                match event {
                    Event::Spawn(spawn) => self.standing.insert(spawn.id),
                    Event::Despawn(id) => self.standing.remove(id),
                    _ => false,
                };
                let mut events = self.close();
                events.push(prepared);
                return events;
            }
        };
        self.waiting.insert(subject, prepared);
        if self.standing.is_empty() { Vec::new() } else { self.close() }
    }

    fn close(&mut self) -> Vec<Prepared> {
        let mut events: Vec<_> = std::mem::take(&mut self.waiting).into_values().collect();
        events.retain(|prepared| match prepared.event {
            Event::Load(id) => self.loaded.insert(id),
            Event::Unload(id) => self.loaded.remove(&id),
            _ => true,
        });
        events.sort_by_key(|prepared| prepared.at);
        events
    }
}

/// An owner's history over its first so many events. A player's whole one would be compared in every try.
fn beginning(history: &History, events: u32) -> History {
    let is_early = |when: EventStamp| when.count.is_none_or(|count| count.events <= events);
    let mut cut = history.clone();
    cut.changes.retain(|change| is_early(change.when));
    cut.steps = history.steps.iter().take_while(|step| is_early(step.when)).collect();
    cut
}

impl Sample {
    pub fn of(whole: &Exhibit, picks: &[Pick]) -> Result<Self> {
        let events: BTreeSet<_> = picks.iter().map(|pick| pick.at).collect();
        let owners: FxHashSet<_> = picks.iter().map(|pick| pick.owner).collect();
        let live = picks.iter().filter(|pick| pick.owner.is_live()).map(|pick| pick.at);
        let mut objects = company(whole.spool, &live.collect())?;
        objects.extend(
            picks
                .iter()
                .flat_map(|pick| &pick.hit)
                .map(|&id| OwnerKey::from(id))
                .chain(owners.iter().copied()),
        );

        let (mut spool, mut until, last) =
            (Spool::default(), 0, events.last().copied().unwrap_or(0));
        let (mut has_steps, mut count) = (false, 0);
        let mut own_events = FxHashMap::<_, u32>::default();
        let mut gaps = owners.iter().all(|owner| owner.is_live()).then(Gaps::default);
        for prepared in whole.spool.events_of(Some(&objects)) {
            let prepared = prepared?;
            if prepared.at > last
                || (count >= MOST_EVENTS && prepared.at > until && events.first() <= Some(&until))
            {
                break;
            }
            until = prepared.at;
            prepared
                .event
                .object()
                .into_iter()
                .for_each(|id| *own_events.entry(id).or_default() += 1);
            has_steps |= prepared.event.mover().is_some();
            let kept = match &mut gaps {
                Some(gaps) => gaps.shorten(prepared),
                None => vec![prepared],
            };
            count += kept.len();
            kept.iter().try_for_each(|prepared| spool.push(prepared))?;
        }
        let said = match whole.said.snapshot()? {
            Some(said) => {
                let kept = owners.iter().filter_map(|&owner| {
                    let events = match owner {
                        OwnerKey::Live(id) => *own_events.get(&id)?,
                        OwnerKey::Static(..) => u32::MAX,
                    };
                    Some((owner, beginning(said.owners.get(&owner)?, events)))
                });
                let cut = Snapshot::new(said.reports, kept.collect::<BTreeMap<_, _>>());
                let (timeline, ticking) = (said.timeline.clone(), said.ticking.clone());
                Side::Snapshot(Box::new(Snapshot {
                    timeline,
                    ticking,
                    is_format_1: said.is_format_1,
                    ..cut
                }))
            }
            None => whole.said.clone(),
        };
        Ok(Self { spool, said, is_after: whole.is_after, owners, has_steps, until })
    }

    pub fn exhibit(&self) -> Exhibit<'_> {
        Exhibit {
            spool: &self.spool,
            said: &self.said,
            is_after: self.is_after,
            owners: Some(&self.owners),
            statics: Some(&self.owners).filter(|_| !self.has_steps),
        }
    }
}
