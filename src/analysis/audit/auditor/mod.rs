//! Follows one build through a capture, and notes what a player would report.
//!
//! Geometry comes from the built-in core: that of the build if it is a rule set, and otherwise
//! retail's, which is kept at the poses that the build reports.

mod standing;
mod walking;

use std::sync::Arc;

use anyhow::Result;
use floodmark_physics::event::{Event, Move, Place, Position, Prepared, Start};
use floodmark_physics::geometry::{Aabb, Vec3, land};
use floodmark_physics::id::{LandblockId, ModelId, ObjectId, OwnerKey};
use floodmark_physics::results::{Moved, StepKind, Unknown};
use floodmark_physics::world::World;
use floodmark_physics::{Owner, Rules, Simulation, Space};
use rustc_hash::{FxHashMap, FxHashSet};

use self::walking::Outset;
use super::finding::{Detail, Finding, Kind, Named};
use super::reported::Reported;
use super::walk::{self, Lag};
use crate::diff::{Filter, Selector, Tolerance};
use crate::observation::{Fact, Reports};

/// A mover is looked at each time that it has gone so many metres, and where its steps end.
const BETWEEN_LOOKS: f32 = 2.0;

pub struct Auditor<'a> {
    retail: Simulation<'a>,
    /// If the build is another rule set.
    rule_set: Option<Simulation<'a>>,
    pub reported: Option<Reported>,
    filter: &'a Filter,
    objects: FxHashMap<ObjectId, Object>,
    /// What has been found of each owner since it was made, and whether retail shares all of it.
    found: FxHashMap<(OwnerKey, Kind), bool>,
    due: Vec<OwnerKey>,
    pub audited: FxHashSet<OwnerKey>,
    pub matched: Vec<Selector>,
    pub findings: Vec<Finding>,
}

#[derive(Default)]
struct Object {
    name: Option<Arc<str>>,
    pose: Pose,
    /// Its latest step, if it has not been looked at since.
    unseen_step: Option<u64>,
    last_seen: Vec3,
    /// The event and the place of a placement that waits for its landblock.
    awaits_load: Option<(u64, Place)>,
    /// Where the build has it, and where retail's own steps would have led, once those have parted.
    /// Retail's core follows a build that is no rule set, so it knows neither.
    parted: Option<Box<[Start; 2]>>,
    lag: Option<Box<Lag>>,
}

/// How an object came to be where it is.
#[derive(Default, Clone, Copy, PartialEq)]
enum Pose {
    #[default]
    Given,
    Stepped,
    /// By a step that ended elsewhere than retail's.
    Diverged,
    /// By a step that the build did not report.
    Unknown,
}

impl<'a> Auditor<'a> {
    /// `rules` are the build's, or retail's if it is no rule set.
    pub fn new(world: &'a World, rules: Rules, filter: &'a Filter) -> Self {
        Self {
            retail: Simulation::new(world, Rules::RETAIL),
            rule_set: (rules != Rules::RETAIL).then(|| Simulation::new(world, rules)),
            reported: None,
            filter,
            objects: FxHashMap::default(),
            found: FxHashMap::default(),
            due: Vec::new(),
            audited: FxHashSet::default(),
            matched: Vec::new(),
            findings: Vec::new(),
        }
    }

    fn space(&self) -> &Space {
        &self.rule_set.as_ref().unwrap_or(&self.retail).space
    }

    fn is_retail(&self) -> bool {
        self.rule_set.is_none() && self.reported.is_none()
    }

    /// Takes events that share a number, and what a build that is no rule set said of them.
    pub fn play(&mut self, events: &[Prepared], facts: &[(OwnerKey, Fact)]) -> Result<()> {
        events.iter().for_each(|prepared| self.before(prepared));
        if let Some(reported) = &mut self.reported {
            facts.iter().for_each(|(owner, fact)| reported.take(*owner, fact));
        }
        events.iter().try_for_each(|prepared| self.perform(prepared, facts))?;
        let at = events.last().map_or(0, |prepared| prepared.at);
        let mut due = std::mem::take(&mut self.due);
        due.drain(..).for_each(|owner| self.look_at(owner, at));
        self.due = due;
        Ok(())
    }

    /// Loads a landblock, and leaves its statics to [`Self::look_at_statics`].
    pub fn load_unseen(&mut self, id: LandblockId) -> Result<()> {
        for core in self.rule_set.iter_mut().chain([&mut self.retail]) {
            core.perform(&Event::Load(id))?;
        }
        Ok(())
    }

    pub fn look_at_statics(&mut self, is_wanted: impl Fn(LandblockId, ModelId) -> bool) {
        let wanted = self.space().owners().filter(|owner| {
            owner.key.landblock().is_some_and(|home| is_wanted(home, owner.part_array.model.id))
        });
        let keys: Vec<_> = wanted.map(|owner| owner.key).collect();
        keys.into_iter().for_each(|key| self.look_at(key, 0));
    }

    /// The capture is over.
    pub fn finish(&mut self) {
        self.settle_all();
        let mut waiting: Vec<_> = self.objects.keys().copied().collect();
        waiting.sort_unstable();
        waiting.into_iter().for_each(|id| self.end_wait(id));
    }

    /// Ends what every object was doing.
    fn settle_all(&mut self) {
        let is_open = |object: &Object| object.unseen_step.is_some() || object.lag.is_some();
        let open = self.objects.iter().filter(|(_, object)| is_open(object));
        let mut open: Vec<_> = open.map(|(&id, _)| id).collect();
        open.sort_unstable();
        for id in open {
            self.look_at_last_step(id);
            self.end_walk(id);
        }
    }

    fn before(&mut self, &Prepared { at, ref event, .. }: &Prepared) {
        let Some(id) = event.object() else {
            if matches!(event, Event::Unload(_)) {
                self.settle_all();
            }
            return;
        };
        let Some(object) = self.objects.get_mut(&id) else { return };
        let put = match event {
            Event::Move(step) => step.from.map(|from| from.place),
            // A search follows a teleport or a correction.
            Event::Position(to) => Some(to.place).filter(|_| !to.search),
            _ => None,
        };
        let goes_on = object.lag.as_mut().is_none_or(|lag| {
            let is_confirmed = put.is_none_or(|place| lag.is_confirmed_by(place, at));
            match event {
                Event::Move(_) => is_confirmed,
                Event::Spawn(_) | Event::Position(_) | Event::Withdraw(_) | Event::Despawn(_) => {
                    false
                }
                _ => true,
            }
        });
        if object.unseen_step.is_some() && !matches!(event, Event::Move(_) | Event::Tick(_)) {
            self.look_at_last_step(id);
        }
        if !goes_on {
            self.end_walk(id);
        }
        if matches!(event, Event::Despawn(_)) {
            self.end_wait(id);
        }
    }

    fn perform(&mut self, prepared: &Prepared, facts: &[(OwnerKey, Fact)]) -> Result<()> {
        let Prepared { at, ref event, .. } = *prepared;
        let outset = if let Event::Move(step) = event { self.outset(step) } else { None };
        let retails = self.retail.perform(event)?;
        let own = self.rule_set.as_mut().map(|core| core.perform(event)).transpose()?.flatten();
        let id = match *event {
            Event::Load(id) => {
                self.note_load(id, at);
                return Ok(());
            }
            Event::Despawn(id) => {
                self.objects.remove(&id);
                return Ok(());
            }
            Event::Spawn(ref spawn) => {
                let name = spawn.name.as_deref().map(Arc::from);
                self.objects.insert(spawn.id, Object { name, ..Object::default() });
                for kind in [Kind::Unlisted, Kind::NotPlaced, Kind::OutsideCell] {
                    self.found.remove(&(spawn.id.into(), kind));
                }
                spawn.id
            }
            Event::Velocity(_) | Event::Motion(_) => return Ok(()),
            ref event => match event.object() {
                Some(id) => id,
                None => return Ok(()),
            },
        };
        let Some(object) = self.objects.get_mut(&id) else { return Ok(()) };
        let Some(retails) = retails else {
            if event.place().is_some() {
                (object.pose, object.awaits_load, object.parted) = (Pose::Given, None, None);
            }
            self.due.push(id.into());
            return Ok(());
        };
        let (kind, retails) = retails.step();
        let said = facts.iter().filter(|fact| fact.0 == id.into());
        let result = match self.reported {
            Some(_) => said.filter_map(|fact| fact.1.step()).find(|step| step.0 == kind),
            None => Some(own.as_ref().map_or((kind, retails), |own| own.step())),
        };
        let Some((_, result)) = result else {
            (object.pose, object.lag) = (Pose::Unknown, None);
            return Ok(());
        };
        let is_alike = result.ok == retails.ok
            && Tolerance::MILLIMETRE.same_point(result.place.origin, retails.place.origin)
            && (result.place.cell == retails.place.cell || result.unknown.contains(Unknown::CELL));
        object.pose = match (is_alike, result.ok, object.pose) {
            (false, false, _) if self.reported.is_some() => Pose::Unknown,
            (_, false, pose) => pose,
            (false, ..) if result.unknown.contains(Unknown::CELL) => Pose::Unknown,
            (false, ..) => Pose::Diverged,
            (true, _, Pose::Diverged) if kind != StepKind::Placement => Pose::Diverged,
            _ => Pose::Stepped,
        };
        if kind == StepKind::Placement
            || result.place.origin.distance(object.last_seen) >= BETWEEN_LOOKS
        {
            (object.last_seen, object.unseen_step) = (result.place.origin, None);
            self.due.push(id.into());
        } else {
            object.unseen_step = Some(at);
        }
        let (has_lag, had_parted) = (object.lag.is_some(), object.parted.take().is_some());
        let retails_own =
            outset.as_ref().and_then(|one| one.retails_own.as_ref()).unwrap_or(retails);
        if self.reported.is_some() && (!is_alike || (had_parted && outset.is_some())) {
            let unplaced =
                Start { place: result.place, rotation: None, footing: Default::default() };
            let [own, other] = outset.as_ref().map_or([unplaced; 2], |outset| outset.starts);
            object.parted =
                Some(Box::new([walk::after(own, result), walk::after(other, retails_own)]));
        }
        if !is_alike && object.pose == Pose::Diverged && self.reported.is_some() {
            self.follow(id, result)?;
        }
        match (event, &outset) {
            (Event::Move(step), Some(Outset { starts, .. })) => {
                let step = &Move { from: Some(starts[0]), ..(**step).clone() };
                self.note_move(at, step, [result, retails_own], has_lag);
            }
            _ if let Some(asked) = event.place().filter(|_| prepared.missing.is_none()) => {
                self.note_placement(at, id, asked, [result.ok, retails.ok]);
            }
            _ => {}
        }
        Ok(())
    }

    /// Puts retail's copy of an object where the build has it.
    fn follow(&mut self, id: ObjectId, result: &Moved) -> Result<()> {
        if self.retail.space.is_loaded(result.place.cell) {
            let position =
                Position { rotation: result.rotation, ..Position::new(id, result.place) };
            self.retail.perform(&position.into())?;
        } else {
            self.objects.entry(id).or_default().pose = Pose::Unknown;
        }
        Ok(())
    }

    /// Its statics are new, and what reaches into it has new cells to be in.
    fn note_load(&mut self, loaded: LandblockId, at: u64) {
        let space = self.space();
        let is_concerned = |owner: &&Owner| {
            let Some(home) = owner.cell.map(|cell| cell.landblock()) else { return false };
            let min = land::shift(loaded, home);
            let column =
                Aabb { min: min.with_z(f32::MIN), max: (min + land::BLOCK_SIDE).with_z(f32::MAX) };
            let is_beside = min.abs().max_element() <= land::BLOCK_SIDE;
            home == loaded
                || (is_beside && owner.posed_shapes().any(|one| one.bounds().touches(&column)))
        };
        let mut owners: Vec<_> = space.owners().filter(is_concerned).map(|one| one.key).collect();
        owners.sort_unstable();
        for &owner in &owners {
            if let OwnerKey::Live(id) = owner
                && self.objects.get(&id).is_some_and(|object| object.awaits_load.is_some())
                && let Some(asked) = self.space().owner(owner).and_then(Owner::place)
            {
                self.note_placement(at, id, asked, [true; 2]);
            }
        }
        self.due.extend(owners);
    }

    /// Its landblock never came.
    fn end_wait(&mut self, id: ObjectId) {
        if let Some((at, asked)) = self.objects.get_mut(&id).and_then(|one| one.awaits_load.take())
        {
            self.judge_placement(at, id, asked, [true; 2]);
        }
    }

    fn note_placement(&mut self, at: u64, id: ObjectId, asked: Place, is_ok: [bool; 2]) {
        let awaits_load = !self.space().is_loaded(asked.cell);
        self.objects.entry(id).or_default().awaits_load = awaits_load.then_some((at, asked));
        if !awaits_load {
            self.judge_placement(at, id, asked, is_ok);
        }
    }

    /// `is_ok` is for the build and for retail.
    fn judge_placement(&mut self, at: u64, id: ObjectId, asked: Place, is_ok: [bool; 2]) {
        let is_lost = |space: &Space| space.owner(id.into()).is_some_and(Owner::is_lost);
        let said = self.reported.as_ref().and_then(|reported| reported.cells(id.into()));
        let is_nowhere = is_lost(self.space()) && said.is_none_or(<[_]>::is_empty);
        if (!is_ok[0] || is_nowhere) && self.takes(id.into(), asked) {
            let is_shared = !is_ok[1] || is_lost(&self.retail.space);
            self.add(id.into(), at, asked, is_shared, Detail::NotPlaced { is_lost: is_ok[0] });
        }
    }

    fn add(&mut self, key: OwnerKey, at: u64, place: Place, is_shared: bool, detail: Detail) {
        let Some(owner) = self.named(key) else { return };
        let finding = Finding { owner, at, place, is_shared, detail };
        let earlier = self.found.get(&(key, finding.kind()));
        if earlier.is_none_or(|&was_shared| was_shared && !is_shared) {
            self.found.insert((key, finding.kind()), is_shared);
            self.findings.push(finding);
        }
    }

    fn takes(&mut self, key: OwnerKey, place: Place) -> bool {
        let Some(model) = self.space().owner(key).map(|owner| owner.part_array.model.id) else {
            return false;
        };
        let is_taken = self.filter.takes(key, (model, place.cell.landblock()), &mut self.matched);
        self.audited.extend(is_taken.then_some(key));
        is_taken
    }

    fn name(&self, key: OwnerKey) -> Option<Arc<str>> {
        let OwnerKey::Live(id) = key else { return None };
        self.objects.get(&id)?.name.clone()
    }

    fn named(&self, key: OwnerKey) -> Option<Named> {
        Some(Named { name: self.name(key), ..Named::of(self.space().owner(key)?) })
    }

    /// What the build does not report, of all that an audit looks at.
    pub fn left_out(&self) -> Reports {
        let wanted = Reports::CELLS | Reports::STEPS | Reports::OWNERS;
        self.reported.as_ref().map_or(Reports::empty(), |reported| wanted - reported.reports)
    }
}
