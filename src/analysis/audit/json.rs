//! An audit as one JSON document.

use floodmark_physics::Region;
use floodmark_physics::id::{CellId, ModelId, OwnerKey};
use floodmark_physics::watch::Obstacle;
use serde::Serialize;

use super::finding::{Detail, Finding, Kind, Stopper};
use super::text::Text;
use super::{Entry, words};
use crate::support::text::json_line;

#[derive(Serialize)]
struct Document<'a> {
    verdict: &'static str,
    builds: Vec<String>,
    owners: u64,
    left_out: Vec<String>,
    limits: Vec<String>,
    errors: Vec<&'a str>,
    findings: Vec<JsonEntry<'a>>,
}

#[derive(Serialize)]
struct JsonEntry<'a> {
    #[serde(flatten)]
    finding: JsonFinding<'a>,
    #[serde(flatten)]
    first: Sighting<'a>,
    case: Option<&'a str>,
    also_in: Vec<Sighting<'a>>,
    next: Option<String>,
}

#[derive(Serialize)]
struct Sighting<'a> {
    trace: &'a str,
    at: u64,
}

/// A finding, apart from where it was seen.
#[derive(Serialize)]
pub struct JsonFinding<'a> {
    kind: Kind,
    id: OwnerKey,
    model: ModelId,
    name: Option<&'a str>,
    cell: CellId,
    origin: [f32; 3],
    retail_shares: bool,
    text: String,
    #[serde(flatten)]
    detail: JsonDetail<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum JsonDetail<'a> {
    Unlisted { cells: &'a [CellId], listed: &'a [CellId], bounds: [[f32; 3]; 2] },
    OutsideCell { r#where: &'static str, in_cell: Option<CellId>, distance: f32 },
    NotPlaced { found_no_cell: bool },
    WalkBlocked { stopped_by: StoppedBy<'a>, recorded: Recorded, distance: f32, way_round: bool },
}

#[derive(Serialize)]
struct StoppedBy<'a> {
    what: &'static str,
    id: Option<OwnerKey>,
    name: Option<&'a str>,
    cell: Option<CellId>,
}

#[derive(Serialize)]
struct Recorded {
    at: u64,
    cell: CellId,
    origin: [f32; 3],
}

impl<'a> From<&'a Stopper> for StoppedBy<'a> {
    fn from(stopper: &'a Stopper) -> Self {
        let plain = |what, cell| Self { what, id: None, name: None, cell };
        match *stopper {
            Stopper::Owner(ref owner) => {
                Self { id: Some(owner.key), name: owner.name.as_deref(), ..plain("owner", None) }
            }
            Stopper::World(Obstacle::Terrain, cell) => plain("terrain", Some(cell)),
            Stopper::World(Obstacle::Shell, cell) => plain("building", Some(cell)),
            Stopper::World(Obstacle::Restriction, cell) => plain("restriction", Some(cell)),
            Stopper::World(_, cell) => plain("room", Some(cell)),
            Stopper::Edge => plain("edge", None),
            Stopper::Unknown => plain("unknown", None),
        }
    }
}

impl<'a> From<&'a Finding> for JsonFinding<'a> {
    fn from(finding: &'a Finding) -> Self {
        let detail = match &finding.detail {
            Detail::Unlisted { cells, listed, part } => {
                JsonDetail::Unlisted { cells, listed, bounds: [part.min.into(), part.max.into()] }
            }
            Detail::OutsideCell(stray) => {
                let (r#where, in_cell) = match stray.region {
                    Region::Cell(cell) => ("another-cell", Some(cell)),
                    Region::UnderGround => ("under-ground", None),
                    Region::NoCell => ("no-cell", None),
                };
                JsonDetail::OutsideCell { r#where, in_cell, distance: stray.distance }
            }
            &Detail::NotPlaced { is_lost } => JsonDetail::NotPlaced { found_no_cell: is_lost },
            Detail::WalkBlocked(walk) => {
                let (place, at) = walk.recorded;
                JsonDetail::WalkBlocked {
                    stopped_by: (&walk.stopper).into(),
                    recorded: Recorded { at, cell: place.cell, origin: place.origin.into() },
                    distance: walk.shortfall,
                    way_round: walk.has_way_round,
                }
            }
        };
        Self {
            kind: finding.kind(),
            id: finding.owner.key,
            model: finding.owner.model,
            name: finding.owner.name.as_deref(),
            cell: finding.place.cell,
            origin: finding.place.origin.into(),
            retail_shares: finding.is_shared,
            text: words::sentence(finding),
            detail,
        }
    }
}

/// # Errors
/// If it cannot be spelled.
pub fn render<'a>(text: &Text<'a>) -> serde_json::Result<String> {
    let audit = text.audit;
    let sighting =
        |&(capture, at): &(usize, u64)| Sighting { trace: &audit.captures[capture].name, at };
    let entry = |entry: &'a Entry| JsonEntry {
        finding: (&entry.finding).into(),
        first: sighting(&entry.sightings[0]),
        case: entry.case.as_deref(),
        also_in: entry.sightings[1..].iter().map(sighting).collect(),
        next: text.explain(entry),
    };
    json_line(&Document {
        verdict: audit.verdict_name(),
        builds: audit.builds(),
        owners: audit.owners(),
        left_out: audit.left_out().names(),
        limits: text.limits(),
        errors: audit.all_errors().collect(),
        findings: audit.entries.iter().map(entry).collect(),
    })
}
