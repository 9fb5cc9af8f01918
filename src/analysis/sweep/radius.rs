//! The blast radius between two builds.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display, Formatter};

use floodmark_physics::id::{CellId, LandblockId, ModelId, OwnerKey};
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::blast::{Blast, ChangedSetup, ChangedStatic, Share};
use crate::analysis::diagnosis;
use crate::diff::describe::{self, cells_line};
use crate::diff::verdict::Verdict;
use crate::diff::{Aspect, CellsChange, CellsClass};
use crate::observation::{Reports, wire};
use crate::support::text::{BOLD, DIM, GREEN, RED, counted, grouped, listed, printable};

const MOST_LINES: usize = 10;

type Classes = BTreeMap<Option<CellsClass>, u64>;

pub struct Radius<'a> {
    /// Before and after.
    pub builds: [String; 2],
    pub blast: &'a Blast,
}

impl Radius<'_> {
    /// What a side does not report. A sweep takes no steps.
    fn left_out(&self) -> Vec<String> {
        ((Reports::STATE | Reports::OWNERS) - self.blast.common.unwrap_or(Reports::all())).names()
    }

    fn setup_classes(&self) -> Classes {
        let mut classes = Classes::new();
        self.blast.setups.iter().for_each(|one| *classes.entry(one.class()).or_default() += 1);
        classes
    }

    fn shrinking_setups(&self) -> u64 {
        self.blast.setups.iter().filter(|setup| setup.shrinks()).count() as u64
    }

    fn shrinking_statics(&self) -> u64 {
        let classes = [CellsClass::Subset, CellsClass::Emptied].map(Some);
        classes.iter().filter_map(|class| self.blast.static_classes.get(class)).sum()
    }

    fn changed_landblocks(&self) -> impl Iterator<Item = (&LandblockId, &Share)> {
        self.blast.landblocks.iter().filter(|(_, share)| share.changed > 0)
    }

    fn write_setups(&self, f: &mut Formatter) -> fmt::Result {
        let Blast { setups, setups_compared, poses, .. } = self.blast;
        writeln!(
            f,
            "\n{BOLD}Setups{BOLD:#}   {} at {}: {} changed, {} of them shrink",
            grouped(*setups_compared),
            counted(poses.len() as u64, "pose"),
            grouped(setups.len() as u64),
            grouped(self.shrinking_setups()),
        )?;
        write_classes(f, &self.setup_classes())?;
        write_worst(f, setups, ChangedSetup::class, |setup| {
            let shapes = setup.shapes.as_ref().map_or("same shapes".to_owned(), describe::shapes);
            let cells = setup.class().map_or(String::new(), |class| {
                format!("   {} at {}", class.name(), counted(setup.cells.len() as u64, "pose"))
            });
            format!("{}  {shapes}{cells}", describe::model(Some(setup.model), None))
        })?;
        write_rest(f, setups.len() as u64)
    }

    fn write_statics(&self, f: &mut Formatter) -> fmt::Result {
        let Blast { statics, landblocks, static_models, static_classes, .. } = self.blast;
        let Share { compared, changed } = self.blast.statics_share();
        writeln!(
            f,
            "\n{BOLD}Statics{BOLD:#}   {} in {}: {} changed, {} of them shrink",
            grouped(compared),
            counted(landblocks.len() as u64, "landblock"),
            grouped(changed),
            grouped(self.shrinking_statics()),
        )?;
        write_classes(f, static_classes)?;
        write_worst(f, statics, ChangedStatic::class, |one| {
            let aspects: Vec<_> = one.aspects.iter().map(|aspect| aspect.name()).collect();
            let change =
                one.cells.as_ref().map_or(aspects.join(", "), |cells| cells_line(cells, false));
            format!("{:18}  {}  {change}", one.owner.to_string(), describe::model(one.model, None))
        })?;
        write_rest(f, changed)?;
        let by_landblock = self.changed_landblocks().map(|(id, share)| (id, share.changed));
        write_most(f, "landblock", by_landblock)?;
        write_most(f, "model", static_models.iter().map(|(id, count)| (id, *count)))
    }
}

fn write_classes(f: &mut Formatter, classes: &Classes) -> fmt::Result {
    let (same, differing): (Vec<_>, _) = classes.iter().partition(|(class, _)| class.is_none());
    let said = differing.into_iter().chain(same).map(|(class, count)| {
        format!("{} {}", grouped(*count), class.map_or("with the same cells", CellsClass::name))
    });
    let said: Vec<_> = said.collect();
    if said.is_empty() { Ok(()) } else { writeln!(f, "  {}", said.join(", ")) }
}

/// A line for each of the most alarming few.
fn write_worst<T>(
    f: &mut Formatter,
    all: &[T],
    class: fn(&T) -> Option<CellsClass>,
    line: impl Fn(&T) -> String,
) -> fmt::Result {
    let mut ranked: Vec<_> = all.iter().map(|one| (class(one), one)).collect();
    ranked.sort_by_key(|(class, _)| (class.is_none(), *class));
    ranked.iter().take(MOST_LINES).try_for_each(|(_, one)| writeln!(f, "  {}", line(one)))
}

fn write_rest(f: &mut Formatter, changed: u64) -> fmt::Result {
    match changed.saturating_sub(MOST_LINES as u64) {
        0 => Ok(()),
        rest => writeln!(f, "  {DIM}and {} more: see --format json{DIM:#}", grouped(rest)),
    }
}

/// Where most statics changed.
fn write_most(
    f: &mut Formatter,
    noun: &str,
    counts: impl Iterator<Item = (impl Display, u64)>,
) -> fmt::Result {
    let mut counts: Vec<_> = counts.collect();
    counts.sort_by_key(|(_, count)| Reverse(*count));
    let said: Vec<_> = counts.iter().map(|(id, n)| format!("{id} ({})", grouped(*n))).collect();
    if said.is_empty() { Ok(()) } else { writeln!(f, "  By {noun}: {}", listed(&said, 4)) }
}

impl Display for Radius<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let [before, after] = self.builds.each_ref().map(|build| printable(build));
        writeln!(f, "{BOLD}{before} → {after}{BOLD:#}")?;
        if let Some(diagnosis) = &self.blast.diagnosis {
            write!(
                f,
                "\n{}",
                diagnosis::Text { diagnosis, sides: [&before, &after], flags: None }
            )?;
        }
        if self.blast.setups_compared > 0 {
            self.write_setups(f)?;
        }
        self.write_statics(f)?;
        writeln!(f)?;
        let left_out = self.left_out();
        if !left_out.is_empty() {
            writeln!(f, "Left out, since a side does not report them: {}.", left_out.join(", "))?;
        }
        match self.blast.verdict() {
            Verdict::Clean | Verdict::Drift if !self.blast.differs() => {
                write!(f, "{GREEN}No difference.{GREEN:#} ")?;
            }
            Verdict::Clean => write!(f, "The builds differ. ")?,
            Verdict::Drift => write!(f, "{RED}The builds differ.{RED:#} ")?,
            Verdict::Unjudged => write!(f, "{RED}Incomplete: see the errors.{RED:#} ")?,
        }
        writeln!(f, "A sweep compares no moves, part swaps or changes of state.")
    }
}

impl Radius<'_> {
    pub fn json(&self) -> impl Serialize {
        let blast = self.blast;
        let Share { compared, changed } = blast.statics_share();
        let landblock = |(&id, &Share { compared, changed })| Landblock { id, compared, changed };
        Document {
            verdict: self.blast.verdict().name(),
            before: &self.builds[0],
            after: &self.builds[1],
            left_out: self.left_out(),
            diagnosis: blast.diagnosis.as_ref().map(diagnosis::Json::from),
            poses: (blast.poses.iter())
                .map(|pose| JsonPose {
                    cell: pose.place.cell,
                    origin: pose.place.origin.to_array().map(|part| part + 0.0),
                    rotation: pose.rotation.to_array().map(|part| part + 0.0),
                    scale: pose.scale,
                })
                .collect(),
            setups: Section {
                compared: blast.setups_compared,
                changed: blast.setups.len() as u64,
                shrink: self.shrinking_setups(),
                classes: named(&self.setup_classes()),
                list: blast.setups.iter().map(Setup::from).collect(),
            },
            statics: Section {
                compared,
                changed,
                shrink: self.shrinking_statics(),
                classes: named(&blast.static_classes),
                list: blast.statics.iter().map(Static::from).collect(),
            },
            landblocks: self.changed_landblocks().map(landblock).collect(),
            static_models: &blast.static_models,
            errors: &blast.errors,
        }
    }
}

/// The counts of `setups` and `statics`, with 0 for each class that the JSON leaves out.
pub(super) fn figures(blast: &Blast) -> [(String, Json); 2] {
    use CellsClass::{Emptied, Shifted, Subset, Superset};
    let radius = Radius { builds: Default::default(), blast };
    let table = |name: &str, compared: u64, shrink: u64, mut classes: Classes| {
        let changed: u64 = classes.values().sum();
        for class in [Some(Emptied), Some(Shifted), Some(Subset), Some(Superset), None] {
            classes.entry(class).or_default();
        }
        let classes = named(&classes);
        let counts =
            json!({"compared": compared, "changed": changed, "shrink": shrink, "classes": classes});
        (name.to_owned(), counts)
    };
    let statics = blast.statics_share().compared;
    [
        table("setups", blast.setups_compared, radius.shrinking_setups(), radius.setup_classes()),
        table("statics", statics, radius.shrinking_statics(), blast.static_classes.clone()),
    ]
}

fn named(classes: &Classes) -> BTreeMap<&'static str, u64> {
    classes.iter().map(|(class, count)| (class.map_or("same", CellsClass::name), *count)).collect()
}

#[derive(Serialize)]
struct Document<'a> {
    verdict: &'static str,
    before: &'a str,
    after: &'a str,
    left_out: Vec<String>,
    #[serde(flatten)]
    diagnosis: Option<diagnosis::Json>,
    poses: Vec<JsonPose>,
    setups: Section<Setup>,
    statics: Section<Static>,
    landblocks: Vec<Landblock>,
    static_models: &'a BTreeMap<ModelId, u64>,
    errors: &'a BTreeSet<String>,
}

#[derive(Serialize)]
struct JsonPose {
    cell: CellId,
    origin: [f32; 3],
    rotation: [f32; 4],
    scale: f32,
}

#[derive(Serialize)]
struct Section<T> {
    compared: u64,
    changed: u64,
    shrink: u64,
    classes: BTreeMap<&'static str, u64>,
    list: Vec<T>,
}

#[derive(Serialize)]
struct Landblock {
    id: LandblockId,
    compared: u64,
    changed: u64,
}

#[derive(Serialize)]
struct Setup {
    model: ModelId,
    aspects: Vec<&'static str>,
    class: Option<&'static str>,
    shapes: Option<Shapes>,
    cells: Vec<Cells>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    causes: BTreeSet<String>,
}

#[derive(Serialize)]
struct Shapes {
    before: Vec<wire::Shape>,
    after: Vec<wire::Shape>,
}

#[derive(Serialize)]
struct Static {
    id: OwnerKey,
    model: Option<ModelId>,
    aspects: Vec<&'static str>,
    cells: Option<Cells>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    causes: BTreeSet<String>,
}

#[derive(Serialize)]
struct Cells {
    #[serde(skip_serializing_if = "Option::is_none")]
    pose: Option<usize>,
    removed: Vec<CellId>,
    added: Vec<CellId>,
    class: &'static str,
}

impl Cells {
    fn new(pose: Option<usize>, change: &CellsChange) -> Self {
        Self {
            pose,
            removed: change.removed(),
            added: change.added(),
            class: change.class().name(),
        }
    }
}

impl From<&ChangedSetup> for Setup {
    fn from(setup: &ChangedSetup) -> Self {
        Self {
            model: setup.model,
            aspects: setup.aspects.iter().copied().map(Aspect::name).collect(),
            class: setup.class().map(CellsClass::name),
            shapes: setup.shapes.as_ref().map(|change| Shapes {
                before: change.before.iter().map(wire::Shape::from).collect(),
                after: change.after.iter().map(wire::Shape::from).collect(),
            }),
            cells: setup.cells.iter().map(|(pose, cells)| Cells::new(Some(*pose), cells)).collect(),
            causes: setup.causes.clone(),
        }
    }
}

impl From<&ChangedStatic> for Static {
    fn from(changed: &ChangedStatic) -> Self {
        Self {
            id: changed.owner,
            model: changed.model,
            aspects: changed.aspects.iter().copied().map(Aspect::name).collect(),
            cells: changed.cells.as_ref().map(|change| Cells::new(None, change)),
            causes: changed.causes.clone(),
        }
    }
}
