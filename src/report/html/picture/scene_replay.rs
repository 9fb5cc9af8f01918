//! One replay under each rule set, which stops to look at the owners that are wanted.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::iter::zip;

use anyhow::Result;
use floodmark_physics::event::{Event, Place, Prepared};
use floodmark_physics::geometry::{Rotation, Sphere};
use floodmark_physics::id::{CellId, OwnerKey};
use floodmark_physics::results::Route;
use floodmark_physics::world::World;
use floodmark_physics::{Answer, Owner, Rules, Space};
use rustc_hash::FxHashMap;

use super::obstacles::{Names, Surroundings};
use super::watcher::SceneWatcher;
use super::{ComparedSide, Request, plain};
use crate::replay::rerun::Rerun;
use crate::replay::spool::Spool;
use crate::replay::{Cursor, FloodSource, LastFlood};
use crate::report::html::scene::{Solid, Topic};

/// How many steps are kept from the one that is wanted on.
const MOST_STEPS: usize = 64;
/// Many walkers share this many steps between them, down to [`FEWEST_STEPS`] each.
const STEPS_OF_ALL: usize = 20_000;
const FEWEST_STEPS: usize = 4;

/// What the replays showed for one request.
#[derive(Default)]
pub struct SceneData {
    /// By side. If neither is a rule set, the second is from `retail` and speaks for no side.
    pub views: [Option<OwnerView>; 2],
    pub trails: [Trail; 2],
    pub target: Option<Place>,
    pub surroundings: Surroundings,
}

pub struct OwnerView {
    /// `None` while it is out of the world.
    pub shapes: Option<Placed>,
    pub flood: Option<(Route, Placed)>,
    pub cells: Vec<CellId>,
    pub reached: Vec<CellId>,
}

#[derive(PartialEq)]
pub struct Placed {
    pub place: Place,
    pub rotation: Rotation,
    pub solids: Vec<Solid>,
}

impl Placed {
    /// `None` while the owner is out of the world.
    fn new(owner: &Owner, solids: Vec<Solid>) -> Option<Self> {
        Some(Self { place: owner.place()?, rotation: owner.frame.rotation(), solids })
    }
}

/// Steps as their start and end.
#[derive(Default)]
pub struct Trail {
    pub earlier: VecDeque<[Place; 2]>,
    /// From the step that is wanted on.
    pub later: Vec<[Place; 2]>,
    /// Where each stride of the step that is wanted ended.
    pub strides: Vec<Place>,
}

struct SceneReplay<'a> {
    requests: &'a [Request<'a>],
    compared: &'a [ComparedSide; 2],
    /// The event of each request.
    moments: Vec<u64>,
    cursor: Cursor<'a, SceneWatcher>,
    names: Names,
    /// The side of each of the cursor's runs.
    sides: Vec<usize>,
    /// Each mover's requests whose trails are not complete.
    walkers: FxHashMap<OwnerKey, Vec<usize>>,
    most_steps: usize,
    data: Vec<SceneData>,
}

/// What there is to see for each request.
pub(super) fn watch(
    world: &World,
    events: &Spool,
    compared: &[ComparedSide; 2],
    requests: &[Request],
) -> Result<Vec<SceneData>> {
    let moments = requests.iter().map(|request| request.when.at.unwrap_or(NEVER)).collect();
    let mut replay = SceneReplay::new(Rerun::whole(world, events), compared, requests, moments);
    let mut due: Vec<_> = replay.moments.iter().copied().zip(0..).collect();
    due.sort_unstable();
    let mut due = due.into_iter().peekable();
    while let Some(&Prepared { at: next, .. }) = replay.cursor.peek()? {
        while let Some((_, index)) = due.next_if(|&(at, _)| at < next) {
            replay.look(index);
        }
        if due.peek().is_none() && replay.walkers.is_empty() {
            break;
        }
        replay.step()?;
    }
    due.filter(|&(at, _)| at != NEVER).for_each(|(_, index)| replay.look(index));
    Ok(replay.data)
}

/// The moment of a change that the baseline has after more events than the trace now holds.
const NEVER: u64 = u64::MAX;

impl<'a> SceneReplay<'a> {
    fn new(
        rerun: Rerun<'a>,
        compared: &'a [ComparedSide; 2],
        requests: &'a [Request],
        moments: Vec<u64>,
    ) -> Self {
        let rules = match compared.each_ref().map(|side| side.rules) {
            [None, None] => [None, Some(Rules::RETAIL)],
            rules => rules,
        };
        let (sides, rules): (_, Vec<_>) =
            (0..2).filter_map(|side| Some((side, rules[side]?))).unzip();
        let flooded = requests.iter().filter(|request| !request.topic.is_step());
        let watcher = || SceneWatcher::of(flooded.clone().map(|request| request.owner));
        let mut walkers = FxHashMap::<_, Vec<_>>::default();
        for (index, walk) in requests.iter().enumerate().filter(|(_, one)| one.topic.is_step()) {
            walkers.entry(walk.owner).or_default().push(index);
        }
        Self {
            requests,
            compared,
            moments,
            cursor: Cursor::watched(rerun, &rules, &watcher),
            names: Names::default(),
            sides,
            most_steps: (STEPS_OF_ALL / walkers.len().max(1)).clamp(FEWEST_STEPS, MOST_STEPS),
            walkers,
            data: requests.iter().map(|_| SceneData::default()).collect(),
        }
    }

    /// Performs the next event. If it is a walker's step, that goes on its trails.
    fn step(&mut self) -> Result<()> {
        let Some(&Prepared { at, ref event, .. }) = self.cursor.peek()? else { return Ok(()) };
        self.names.follow(event);
        let target = if let Event::Move(step) = event { Some(step.target) } else { None };
        let mover = event.mover().map(OwnerKey::from).filter(|key| self.walkers.contains_key(key));
        let Some((mover, given)) = mover.map(|mover| (mover, event.place())) else {
            return self.cursor.step().map(drop);
        };
        let place = |run: usize| self.cursor.runs.get(run)?.space().owner(mover)?.place();
        let starts = [0, 1].map(|run| given.or(place(run)));
        self.cursor.step()?;
        for ((&side, run), start) in zip(&self.sides, &self.cursor.runs).zip(starts) {
            let Some((start, (kind, result))) = start.zip(run.answer.as_ref().map(Answer::step))
            else {
                continue;
            };
            let step = [start, if result.ok { result.place } else { start }];
            for &index in &self.walkers[&mover] {
                let (moment, topic) = (self.moments[index], self.requests[index].topic);
                let data = &mut self.data[index];
                let Trail { earlier, later, strides } = &mut data.trails[side];
                if at == moment {
                    data.target = target.map(|target| Place::new(start.cell, target));
                    strides.extend(run.space().watcher.strides.iter().filter(|_| result.ok));
                }
                match topic {
                    _ if topic != kind.into() => {}
                    Topic::Placement => later.extend((at == moment).then_some(step)),
                    _ if at >= moment => later.push(step),
                    _ => {
                        earlier.push_back(step);
                        earlier.drain(..earlier.len().saturating_sub(self.most_steps / 2));
                    }
                }
            }
        }
        self.drop_complete_trails(mover);
        Ok(())
    }

    fn drop_complete_trails(&mut self, mover: OwnerKey) {
        let Entry::Occupied(mut open) = self.walkers.entry(mover) else { return };
        open.get_mut().retain(|&index| {
            let most =
                if self.requests[index].topic == Topic::Placement { 1 } else { self.most_steps };
            self.data[index].trails.iter().all(|trail| trail.later.len() < most)
        });
        if open.get().is_empty() {
            open.remove();
        }
    }

    fn look(&mut self, index: usize) {
        let (request, at) = (&self.requests[index], self.moments[index]);
        let (key, data) = (request.owner, &mut self.data[index]);
        for (&side, run) in zip(&self.sides, &self.cursor.runs) {
            let space = run.space();
            let shapes = space.owner(key).and_then(shapes_of);
            let cells = space.flood_set(key).into_vec();
            let flood = space.watcher.floods.get(key);
            let flood = flood.filter(|flood| flood.at == at || !cells.is_empty());
            let flood = flood.and_then(volumes_of);
            let reached = match &data.views[0] {
                _ if request.topic.is_step() => Vec::new(),
                Some(other) if other.shapes == shapes => other.reached.clone(),
                _ => open_cells_reached(space, key),
            };
            data.views[side] = Some(OwnerView { shapes, flood, cells, reached });
        }
        if request.topic.is_step() {
            let runs: Vec<_> = zip(self.sides.iter().copied(), &self.cursor.runs).collect();
            data.surroundings = Surroundings::of(request, self.compared, &runs, &self.names);
        }
    }
}

fn volumes_of(flood: &LastFlood) -> Option<(Route, Placed)> {
    match &flood.source {
        FloodSource::Volumes(owner) => {
            let volumes = plain::volumes(&owner.collision.volumes);
            Some((owner.collision.route, Placed::new(owner, volumes)?))
        }
        FloodSource::Carried { seed, body } => {
            let origin = body.first()?.centre;
            let sphere =
                |own: &Sphere| plain::sphere(&Sphere { centre: own.centre - origin, ..*own });
            let (place, solids) = (Place::new(*seed, origin), body.iter().map(sphere).collect());
            Some((Route::Carried, Placed { place, rotation: Rotation::IDENTITY, solids }))
        }
    }
}

/// The cells that an owner's shapes reach, apart from rooms that no portal leads into.
fn open_cells_reached(space: &Space<SceneWatcher>, key: OwnerKey) -> Vec<CellId> {
    let mut cells = space.cells_reached(key);
    cells.retain(|&cell| {
        space.cells(key).any(|listed| listed == cell) || space.can_be_entered(cell)
    });
    cells
}

pub fn shapes_of(owner: &Owner) -> Option<Placed> {
    Placed::new(owner, plain::shapes(&owner.collision.shapes))
}
