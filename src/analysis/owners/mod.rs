//! Finding an owner by name, Setup, place or time.

pub mod report;
pub mod survey;

use std::cmp::Reverse;
use std::str::FromStr;

use anyhow::{Context, Result};
use floodmark_physics::event::{Event, Missing, Place, Prepared, Traits};
use floodmark_physics::geometry::{Aabb, land};
use floodmark_physics::id::{CellId, ModelId, OwnerKey, State};
use floodmark_physics::world::World;
use floodmark_physics::{Change, Rules};
use rustc_hash::FxHashMap;

use self::survey::Survey;
use crate::replay::Cursor;
use crate::replay::rerun::Rerun;
use crate::replay::spool::Spool;

#[derive(Debug, Clone, Default)]
pub struct Search {
    /// A part of the name, in any letter case.
    pub name: Option<String>,
    pub setup: Option<ModelId>,
    /// `None`: the player, if there is one.
    pub near: Option<Near>,
    /// Seconds since the recording began. `None` takes every owner, where it was last.
    pub time: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Near {
    Player,
    Cell(CellId),
}

impl FromStr for Near {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.eq_ignore_ascii_case("player") {
            return Ok(Self::Player);
        }
        let cell = text.parse().ok().filter(|&cell| CellId::is_valid(cell));
        cell.map(Self::Cell).ok_or("give `player`, or a cell such as 0xA9B40118")
    }
}

#[derive(Debug, Clone)]
pub struct Found {
    /// Nearest first, then by key.
    pub owners: Vec<Sighting>,
    /// How many there were to choose from.
    pub searched: u64,
    pub near: Option<Near>,
    pub player: Option<OwnerKey>,
    /// The last event before the time that was asked for.
    pub at: Option<u64>,
}

#[derive(Debug, Clone)]
pub struct Sighting {
    pub key: OwnerKey,
    pub model: ModelId,
    /// Untrusted text.
    pub name: Option<String>,
    pub state: State,
    /// Where it was last in the world.
    pub place: Option<Place>,
    pub is_in_world: bool,
    /// What the world lacks for it, under `--allow-missing`.
    pub missing: Option<Missing>,
    pub first_at: u64,
    pub gone_at: Option<u64>,
    pub distance: Option<f32>,
}

/// # Errors
/// A time, a player or a cell that the capture or the world does not have, and those of a replay.
pub fn find(
    world: &World,
    spool: &Spool,
    survey: Survey,
    rules: Rules,
    search: &Search,
) -> Result<Found> {
    let missing = survey.finish()?;
    let (mut all, at) = sightings(world, spool, rules, search.time)?;
    all.extend(missing.map(|one| (one.key, one)));
    let is_wanted = |one: &Sighting| search.time.is_none() || one.gone_at.is_none();
    let mut all: Vec<_> = all.into_values().filter(is_wanted).collect();
    let player = player(spool)?;
    let player = all.iter().find(|one| Some(one.key) == player && one.place.is_some());
    let near = search.near.or(player.map(|_| Near::Player));
    let centre = match near {
        None => None,
        Some(Near::Cell(cell)) => Some(centre_of(world, cell)?),
        Some(Near::Player) => {
            player.context("no player is in the world; give --near a cell")?.place
        }
    };
    let (player, searched) = (player.map(|player| player.key), all.len() as u64);
    // A land cell is a column, so height does not count.
    let is_flat = matches!(near, Some(Near::Cell(cell)) if !cell.is_indoor());

    let part = search.name.as_deref().map(str::to_lowercase);
    all.retain(|one| {
        let has = |part: &String| {
            one.name.as_ref().is_some_and(|name| name.to_lowercase().contains(part))
        };
        part.as_ref().is_none_or(has) && search.setup.is_none_or(|setup| setup == one.model)
    });
    for one in &mut all {
        one.distance = centre.zip(one.place).map(|(centre, place)| {
            let offset = place.in_frame_of(centre.cell.landblock()) - centre.origin;
            if is_flat { offset.with_z(0.0) } else { offset }.length()
        });
    }
    let distance = |one: &Sighting| one.distance.unwrap_or(f32::INFINITY);
    all.sort_by(|a, b| distance(a).total_cmp(&distance(b)).then(a.key.cmp(&b.key)));
    Ok(Found { owners: all, searched, near, player, at: search.time.map(|_| at) })
}

/// Other players are in a recording too, but only its own takes moves.
fn player(spool: &Spool) -> Result<Option<OwnerKey>> {
    let mut claims = FxHashMap::default();
    for prepared in spool.events() {
        let Prepared { at, event, .. } = prepared?;
        let (id, is_player, steps) = match event {
            Event::Spawn(spawn) if spawn.traits.contains(Traits::PLAYER) => (spawn.id, true, 0),
            Event::Move(step) => (step.id, false, 1_u64),
            _ => continue,
        };
        let claim = claims.entry(id).or_insert((false, 0, Reverse((at, id))));
        (claim.0, claim.1) = (claim.0 || is_player, claim.1 + steps);
    }
    Ok(claims.into_iter().max_by_key(|&(_, claim)| claim).map(|(id, _)| id.into()))
}

/// Every owner that the replay has made up to `time`, and the last event replayed.
fn sightings(
    world: &World,
    spool: &Spool,
    rules: Rules,
    time: Option<f64>,
) -> Result<(FxHashMap<OwnerKey, Sighting>, u64)> {
    let mut cursor = Cursor::new(Rerun::whole(world, spool), &[rules]);
    let (mut all, mut last) = (FxHashMap::<_, Sighting>::default(), 0);
    while let Some(&Prepared { at, time: now, .. }) = cursor.peek()?
        && !now.zip(time).is_some_and(|(now, time)| now > time)
        && let Some(Prepared { event, missing, .. }) =
            cursor.step().with_context(|| format!("event {at}"))?
    {
        last = at;
        let changed = cursor.space().changes().iter().map(|change| match *change {
            Change::Shapes(key) | Change::Cells(key) | Change::Gone(key) => key,
        });
        let named = event.object().map(OwnerKey::Live);
        // A load also places the live objects that waited for it.
        for key in changed.filter(|&key| Some(key) != named).chain(named) {
            let known = all.remove(&key);
            let Some(owner) = cursor.space().owner(key) else {
                all.extend(known.map(|known| (key, Sighting { gone_at: Some(at), ..known })));
                continue;
            };
            let (first_at, place, name, lacked) = known.map_or((at, None, None, None), |old| {
                (old.first_at, old.place, old.name, old.missing)
            });
            let sighting = Sighting {
                key,
                model: owner.part_array.model.id,
                name: if let Event::Spawn(spawn) = &event { spawn.name.clone() } else { name },
                state: owner.part_array.state,
                place: owner.place().or(place),
                is_in_world: owner.cell.is_some(),
                missing: missing.or(lacked).filter(|_| key.is_live() && owner.cell.is_none()),
                first_at,
                gone_at: None,
                distance: None,
            };
            all.insert(key, sighting);
        }
    }
    Ok((all, last))
}

fn centre_of(world: &World, cell: CellId) -> Result<Place> {
    let lacking = || format!("the world has no cell {cell}");
    let block = world.landblock(cell.landblock())?.with_context(lacking)?;
    if !cell.is_indoor() {
        return Ok(Place { cell, origin: land::corner(cell) + land::CELL_SIDE / 2.0 });
    }
    let room = block.env_cell(cell).with_context(lacking)?;
    let centre = Aabb::around(room.faces().flatten()).enclosing_sphere().centre;
    Ok(Place { cell, origin: room.frame.to_outer(centre) })
}
