//! The made-up sessions of a blast radius, each replayed through both builds and compared.

use std::collections::BTreeSet;

use anyhow::Result;
use floodmark_physics::event::{Event, Prepared, Spawn};
use floodmark_physics::id::{LandblockId, ModelId, ObjectId, OwnerKey};
use floodmark_physics::world::{Models, World};

use super::expected::Expected;
use super::poses::SweepPose;
use super::tiles;
use crate::analysis::diagnosis::{Evidence, Gatherer};
use crate::capture::{CapturedEvent, Header, Item, Location, Notes, Sink};
use crate::diff::{Diff, NothingCompared, Options, Pair};
use crate::engine::Build;
use crate::observation::Observation;
use crate::replay::{self, Both, Listener, NoListener, ensure_no_shrinking};

/// Where the ids that servers give to spawned objects begin.
const FIRST_ID: u32 = 0x8000_0001;

/// What all runs have in common.
pub struct Runs<'a, 'c> {
    pub world: &'a World,
    pub builds: &'a [Build; 2],
    pub replay: &'a replay::Options,
    pub options: &'a Options,
    /// All that the world has.
    pub landblocks: &'a BTreeSet<LandblockId>,
    pub poses: &'a [SweepPose],
    pub models: &'a Models,
    pub expected: Option<&'a Expected<'c>>,
}

/// What one run gave.
pub struct Run {
    /// `None` if neither build had anything to say of the owners in question.
    pub diff: Option<Diff>,
    /// Why some landblocks could not be read.
    pub damaged: Vec<String>,
    /// The model of each static in question, ascending. Not every build reports it.
    pub statics: Vec<(OwnerKey, ModelId)>,
    /// If a build is no rule set, or a contract needs the events.
    pub evidence: Option<Evidence>,
}

impl Run {
    pub fn model_of_static(&self, owner: OwnerKey) -> Option<ModelId> {
        let index = self.statics.binary_search_by_key(&owner, |listed| listed.0).ok()?;
        Some(self.statics[index].1)
    }
}

impl Runs<'_, '_> {
    /// Spawns each model at each pose, alone. See [`Self::spawned`] for who is who.
    pub fn of_models(&self, models: &[ModelId]) -> Result<Run> {
        let sites: Vec<_> = self.poses.iter().map(|pose| pose.place.cell.landblock()).collect();
        let placed = models.iter().flat_map(|&model| self.poses.iter().map(move |at| (model, at)));
        let events = (FIRST_ID..).map(ObjectId).zip(placed).flat_map(|(id, (model, pose))| {
            let SweepPose { place, rotation, scale } = *pose;
            let spawn = Spawn { rotation, scale, ..Spawn::new(id, model, Some(place)) };
            [spawn.into(), Event::Despawn(id)]
        });
        self.run(&sites, false, events)
    }

    /// Which of a run's models, and which pose, a live owner stands for.
    pub fn spawned(&self, owner: OwnerKey) -> Option<(usize, usize)> {
        let OwnerKey::Live(ObjectId(id)) = owner else { return None };
        let number = id.checked_sub(FIRST_ID)? as usize;
        Some((number / self.poses.len(), number % self.poses.len()))
    }

    /// Compares the statics of some landblocks, which are ascending.
    pub fn of_landblocks(&self, landblocks: &[LandblockId]) -> Result<Run> {
        self.run(landblocks, true, std::iter::empty())
    }

    /// A build is no rule set.
    pub fn is_diagnosed(&self) -> bool {
        self.builds.iter().any(|build| build.rules().is_none())
    }

    fn run(
        &self,
        sites: &[LandblockId],
        is_of_statics: bool,
        events: impl Iterator<Item = Event>,
    ) -> Result<Run> {
        let loads = tiles::with_neighbours(sites, self.landblocks);
        let listener = OwnersInQuestion {
            runs: self,
            pair: Pair::of_builds(self.builds, self.options),
            sites: is_of_statics.then_some(sites),
            statics: Vec::new(),
            unwanted: BTreeSet::new(),
        };
        let mut damaged = Vec::new();
        let read = |sink: &mut Sink| {
            sink(Item::Header(Header { explicit_landblocks: true, ..Header::default() }))?;
            for id in loads {
                match self.world.landblock(id) {
                    // Only the last observation for one `at` counts, so with one number for all
                    // loads, no flood is compared before the neighbours are there.
                    Ok(_) => sink(Item::Event(CapturedEvent {
                        event: Event::Load(id),
                        time: None,
                        at: Some(1),
                        location: Location::Nowhere,
                    }))?,
                    Err(error) => damaged.push(format!("left out landblock {id}: {error:#}")),
                }
            }
            events.map(Item::from).try_for_each(sink)?;
            Ok(Notes::default())
        };
        let is_measured = self.expected.is_some_and(|expected| expected.measurer.is_some());
        let mut gatherer = (is_measured || self.is_diagnosed()).then(|| Gatherer::new(self.builds));
        let mut nobody = NoListener;
        let mut both =
            Both(listener, gatherer.as_mut().map_or(&mut nobody as &mut dyn Listener, |one| one));
        replay::run(self.world, self.builds, self.replay, &mut both, read)?;
        let mut listener = both.0;
        let diff = match listener.pair.finish() {
            Err(error) if error.is::<NothingCompared>() => None,
            result => Some(result?),
        };
        diff.iter().try_for_each(|diff| ensure_no_shrinking(self.builds, diff))?;
        listener.statics.sort_unstable();
        Ok(Run {
            diff,
            damaged,
            statics: listener.statics,
            evidence: gatherer.map(Gatherer::finish),
        })
    }
}

/// Compares only the owners in question, so that each static is counted by one run.
struct OwnersInQuestion<'a, 'c> {
    runs: &'a Runs<'a, 'c>,
    pair: Pair<'a>,
    /// The landblocks whose statics are in question; `None` if live owners are.
    sites: Option<&'a [LandblockId]>,
    statics: Vec<(OwnerKey, ModelId)>,
    /// Statics of those landblocks whose models were not asked for.
    unwanted: BTreeSet<OwnerKey>,
}

impl OwnersInQuestion<'_, '_> {
    fn is_site(&self, landblock: LandblockId) -> bool {
        self.sites.is_some_and(|sites| sites.binary_search(&landblock).is_ok())
    }
}

impl Listener for OwnersInQuestion<'_, '_> {
    fn event(&mut self, prepared: &Prepared) -> Result<()> {
        self.pair.event(prepared)?;
        let Runs { world, models, .. } = self.runs;
        if let Event::Load(id) = prepared.event
            && self.is_site(id)
            && let Some(landblock) = world.landblock(id)?
        {
            for object in &landblock.statics {
                let key = OwnerKey::Static(id, object.key);
                if models.include(world, object.model.id, &[])? {
                    self.statics.push((key, object.model.id));
                } else {
                    self.unwanted.insert(key);
                }
            }
        }
        Ok(())
    }

    fn observation(&mut self, side: usize, observation: Observation) -> Result<()> {
        let is_wanted = match &observation {
            Observation::Fact { owner, .. } => match owner.landblock() {
                Some(landblock) => self.is_site(landblock) && !self.unwanted.contains(owner),
                None => self.sites.is_none(),
            },
            _ => true,
        };
        if is_wanted { self.pair.observation(side, observation) } else { Ok(()) }
    }
}
