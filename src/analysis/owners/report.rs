//! The owners that a search found, as text and as JSON.

use std::fmt::{self, Display, Formatter};

use floodmark_physics::event::Missing;
use floodmark_physics::id::{CellId, ModelId, OwnerKey, State};
use serde::Serialize;

use super::{Found, Near, Sighting};
use crate::analysis::explain;
use crate::diff::describe;
use crate::observation::spelling::vector;
use crate::support::text::{BOLD, DIM, aligned, argument, counted, grouped, json_line, printable};

const MOST_OWNERS: usize = 20;

pub struct Text<'a> {
    pub found: &'a Found,
    pub capture: &'a str,
    /// Options that a further command needs to see the same thing, each after a space.
    pub flags: &'a str,
}

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { found, capture, flags } = *self;
        let (count, all) = (grouped(found.owners.len() as u64), counted(found.searched, "owner"));
        write!(f, "{BOLD}{}{BOLD:#}   {count} of {all}", printable(capture))?;
        found.at.iter().try_for_each(|at| write!(f, " at event {at}"))?;
        match (found.near, found.player) {
            (Some(Near::Cell(cell)), _) => write!(f, ", nearest to {cell} first")?,
            (Some(Near::Player), Some(key)) => write!(f, ", nearest to the player {key} first")?,
            _ => {}
        }
        writeln!(f, "\n")?;

        let (shown, rest) = found.owners.split_at(found.owners.len().min(MOST_OWNERS));
        let keys = aligned(shown.iter().map(|one| one.key));
        let places = aligned(shown.iter().map(|one| explain::words::place(one.place)));
        for ((one, key), place) in shown.iter().zip(keys).zip(places) {
            write!(f, "{key}  ")?;
            if found.near.is_some() {
                write!(
                    f,
                    "{:>9}  ",
                    one.distance.map(|m| format!("{m:.1} m")).unwrap_or_default()
                )?;
            }
            write!(f, "{place}  {}", describe::model(Some(one.model), one.name.as_deref()))?;
            match one.missing {
                Some(Missing::Setup(_)) => write!(f, "   its Setup is missing from the world")?,
                Some(Missing::Cell(cell)) => {
                    write!(f, "   its cell {cell} is missing from the world")?
                }
                None => {}
            }
            match one.gone_at {
                Some(at) => writeln!(f, "   {DIM}gone at event {at}{DIM:#}")?,
                None if one.place.is_some() && !one.is_in_world && one.missing.is_none() => {
                    writeln!(f, "   {DIM}withdrawn{DIM:#}")?
                }
                None => writeln!(f)?,
            }
        }
        if !rest.is_empty() {
            let rest = grouped(rest.len() as u64);
            writeln!(
                f,
                "… and {rest} more: narrow with --name or --setup, or see all with --format json"
            )?;
        }
        if shown.is_empty() {
            writeln!(f, "None matches; statics have no names.")?;
        }
        // No further command could read standard input again.
        if capture == "-" {
            return Ok(());
        }
        let capture = argument(capture);
        // An owner with no Setup has nothing to explain.
        let built = shown.iter().filter(|one| !matches!(one.missing, Some(Missing::Setup(_))));
        let Some(first) = built.min_by_key(|one| Some(one.key) == found.player) else {
            if shown.is_empty() {
                writeln!(f, "List all: floodmark owners {capture}{flags}")?;
            }
            return Ok(());
        };
        let at = found.at.map(|at| format!(" --at {at}")).unwrap_or_default();
        writeln!(
            f,
            "\nNext: floodmark explain {capture} {}{at}{flags}",
            argument(&first.key.to_string())
        )
    }
}

/// Every owner found, on one line.
///
/// # Errors
/// Those of serde.
pub fn render(found: &Found) -> serde_json::Result<String> {
    let owners = found.owners.iter().map(Owner::from).collect();
    json_line(&Document { searched: found.searched, at: found.at, player: found.player, owners })
}

#[derive(Serialize)]
struct Document<'a> {
    searched: u64,
    at: Option<u64>,
    player: Option<OwnerKey>,
    owners: Vec<Owner<'a>>,
}

#[derive(Serialize)]
struct Owner<'a> {
    id: OwnerKey,
    model: ModelId,
    name: Option<&'a str>,
    state: State,
    cell: Option<CellId>,
    origin: Option<[f32; 3]>,
    in_world: bool,
    /// The Setup or the cell that the world lacks.
    missing: Option<String>,
    distance: Option<f32>,
    first_at: u64,
    gone_at: Option<u64>,
}

impl<'a> From<&'a Sighting> for Owner<'a> {
    fn from(one: &'a Sighting) -> Self {
        Self {
            id: one.key,
            model: one.model,
            name: one.name.as_deref(),
            state: one.state,
            cell: one.place.map(|place| place.cell),
            origin: one.place.map(|place| vector(place.origin)),
            in_world: one.is_in_world && one.gone_at.is_none(),
            missing: one.missing.map(|missing| missing.to_string()),
            distance: one.distance,
            first_at: one.first_at,
            gone_at: one.gone_at,
        }
    }
}
