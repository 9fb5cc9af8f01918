//! The table of a probe's walks.

use std::fmt::{self, Display, Formatter};

use floodmark_physics::id::{CellId, ModelId, ObjectId, OwnerKey};
use serde::Serialize;

use super::{Ending, Passage, Probe, Row};
use crate::diff::describe;
use crate::support::text::{BOLD, DIM, RED, columns, counted, json_line, listed, printable};

const WIDTHS: [usize; 2] = [12, 46];

pub struct Table<'a> {
    pub probe: &'a Probe,
    pub rows: &'a [Row],
    pub builds: &'a [String],
    /// The command to end with.
    pub next: &'a str,
}

fn cell(ending: &Ending) -> String {
    let stops = match ending.passage {
        Passage::Blocked => format!("{:.2} m", ending.distance),
        _ => String::new(),
    };
    let mut met: Vec<_> = ending.met_owner.then(|| "it".to_owned()).into_iter().collect();
    met.extend(ending.others.iter().map(ToString::to_string));
    if met.is_empty() && ending.passage.is_hindered() {
        met.push("the world".to_owned());
    }
    format!(
        "{:<9}  {stops:>7}  {:>5.2} m  {}",
        ending.passage.name(),
        ending.slide,
        listed(&met, 2)
    )
}

impl Display for Table<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { probe, rows, builds, next } = self;
        let model = describe::model(Some(probe.model), None);
        writeln!(f, "{BOLD}{} {model}{BOLD:#}, after event {}\n", probe.owner, probe.at)?;
        let line = |from: &str, cells: Vec<String>| columns(from, &cells, WIDTHS);
        writeln!(
            f,
            "{BOLD}{}{BOLD:#}",
            line("", builds.iter().map(|build| printable(build)).collect())
        )?;
        let heading = format!("{:<9}  {:>7}  {:>7}  met", "result", "stops", "slide");
        writeln!(f, "{DIM}{}{DIM:#}", line("from", vec![heading; builds.len()]))?;
        for row in *rows {
            let from = row.approach.to_string();
            match &row.walk {
                None => {
                    writeln!(f, "{DIM}{}{DIM:#}", columns(&from, &["no room to stand"], WIDTHS))?
                }
                Some((_, endings)) if row.differs() => {
                    writeln!(
                        f,
                        "{RED}{}  ← differs{RED:#}",
                        line(&from, endings.iter().map(cell).collect())
                    )?;
                }
                Some((_, endings)) => {
                    writeln!(f, "{}", line(&from, endings.iter().map(cell).collect()))?
                }
            }
        }
        let walks =
            counted(rows.iter().filter(|row| row.walk.is_some()).count() as u64, "derived walk");
        let differing = match rows.iter().filter(|row| row.differs()).count() {
            _ if builds.len() < 2 => String::new(),
            0 => "; none differs".to_owned(),
            count => format!("; the builds differ on {count}"),
        };
        writeln!(f, "\n{walks}{differing}. `stops` is how far from the point that was aimed at.")?;
        for (side, build) in builds.iter().enumerate() {
            let endings = rows.iter().filter_map(|row| Some(&row.walk.as_ref()?.1[side]));
            let count = endings.filter(|ending| ending.passage == Passage::Through).count() as u64;
            if count > 0 {
                let (walks, build) = (counted(count, "walk"), printable(build));
                writeln!(f, "Under {build}, {walks} went through it.")?;
            }
        }
        probe.astray.iter().try_for_each(|astray| writeln!(f, "Note that {astray}."))?;
        if !probe.left_out.is_empty() {
            let ids: Vec<_> = probe.left_out.iter().map(ToString::to_string).collect();
            let count = counted(ids.len() as u64, "neighbour");
            writeln!(f, "Left out {count} in the way: {}.", listed(&ids, 4))?;
        }
        writeln!(f, "{next}")
    }
}

impl Table<'_> {
    /// The table as one JSON document.
    ///
    /// # Errors
    /// If it cannot be spelled.
    pub fn json(&self) -> serde_json::Result<String> {
        let walk = |row: &Row| Walk {
            from: row.approach.to_string(),
            cell: row.walk.as_ref().map(|walk| walk.0.start.cell),
            origin: row.walk.as_ref().map(|walk| walk.0.start.origin.to_array()),
            aim: row.walk.as_ref().map(|walk| walk.0.aim.to_array()),
            differs: row.differs(),
            results: row.walk.iter().flat_map(|walk| &walk.1).map(JsonEnding::from).collect(),
        };
        let Probe { owner: id, model, at, .. } = *self.probe;
        let document = Document {
            id,
            model,
            at,
            builds: self.builds,
            left_out: &self.probe.left_out,
            walks: self.rows.iter().map(walk).collect(),
        };
        json_line(&document)
    }
}

#[derive(Serialize)]
struct Document<'a> {
    id: OwnerKey,
    model: ModelId,
    at: u64,
    builds: &'a [String],
    left_out: &'a [ObjectId],
    walks: Vec<Walk>,
}

#[derive(Serialize)]
struct Walk {
    from: String,
    cell: Option<CellId>,
    origin: Option<[f32; 3]>,
    aim: Option<[f32; 3]>,
    differs: bool,
    results: Vec<JsonEnding>,
}

#[derive(Serialize)]
struct JsonEnding {
    result: &'static str,
    distance: f32,
    slide: f32,
    met_owner: bool,
    others: Vec<ObjectId>,
}

impl From<&Ending> for JsonEnding {
    fn from(ending: &Ending) -> Self {
        let Ending { passage, distance, slide, met_owner, others } = ending.clone();
        Self { result: passage.name(), distance, slide, met_owner, others }
    }
}
