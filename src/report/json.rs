//! A report as one JSON document. These types are the format: fields may be added, not changed.

use serde::Serialize;

use super::{Case, Judgement, Verdict, contract, describe};
use crate::diff::{self, ChangedOwner, Compared};
use crate::id::{CellId, ModelId, ObjectId, OwnerKey};
use crate::observation::{self, Route, wire};
use crate::replay;
use crate::snapshot::{MoveLine, When};
use crate::text::printable;

/// The whole report on one line.
///
/// # Errors
/// If a result holds a number that is not finite.
pub fn render(report: &super::Report) -> serde_json::Result<String> {
    let [before, after] = report.sides.names();
    let document = Document {
        verdict: report.verdict().name(),
        before,
        after,
        compared: report.compared().into(),
        clean: report.count(Verdict::Clean),
        drifted: report.count(Verdict::Drift),
        unjudged: report.count(Verdict::Unjudged),
        changed: report.changed().map(|(case, changed)| Changed::new(case, changed)).collect(),
        coming_and_going: (report.findings().flat_map(|(_, finding)| &finding.diff.passers))
            .map(Passer::from)
            .collect(),
        traces: report.cases.iter().map(Trace::from).collect(),
        orphans: &report.orphans,
        contract: contract::Json::of(report),
    };
    line(&document)
}

/// Names are untrusted, and JSON alone leaves some control characters as they are.
pub(super) fn line(document: &impl Serialize) -> serde_json::Result<String> {
    Ok(printable(&serde_json::to_string(document)?) + "\n")
}

#[derive(Serialize)]
struct Document<'a> {
    verdict: &'static str,
    before: &'a str,
    after: &'a str,
    #[serde(flatten)]
    compared: Totals,
    clean: usize,
    drifted: usize,
    unjudged: usize,
    changed: Vec<Changed<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    coming_and_going: Vec<Passer>,
    traces: Vec<Trace<'a>>,
    orphans: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    contract: Option<contract::Json<'a>>,
}

#[derive(Serialize)]
struct Passer {
    only: &'static str,
    id: ObjectId,
    model: ModelId,
    cell: CellId,
}

impl From<&diff::census::Passer> for Passer {
    fn from(&diff::census::Passer { side, id, model, cell }: &diff::census::Passer) -> Self {
        Self { only: ["before", "after"][side], id, model, cell }
    }
}

#[derive(Serialize)]
struct Totals {
    owners: u64,
    floods: u64,
    moves: u64,
}

impl From<Compared> for Totals {
    fn from(Compared { owners, floods, moves, .. }: Compared) -> Self {
        Self { owners, floods, moves }
    }
}

#[derive(Serialize)]
struct Trace<'a> {
    trace: &'a str,
    path: &'a str,
    verdict: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
    #[serde(flatten)]
    basis: Option<Basis<'a>>,
}

#[derive(Serialize)]
struct Basis<'a> {
    #[serde(flatten)]
    compared: Totals,
    filtered_out: u64,
    reports: Vec<String>,
    left_out: Vec<String>,
    content_removed: Vec<String>,
    content_added: Vec<String>,
    passed_over: u64,
    mid_session: bool,
    remarks: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    caveats: &'a [String],
    /// For each build that ran, before and then after.
    counts: Vec<Counts>,
}

#[derive(Serialize)]
struct Counts {
    floods: u64,
    moves: u64,
    skipped_primitives: u64,
    reach_filtered: u64,
}

impl From<&replay::Counts> for Counts {
    fn from(counts: &replay::Counts) -> Self {
        let replay::Counts { floods, moves, skipped_primitives, reach_filtered, .. } = *counts;
        Self { floods, moves, skipped_primitives, reach_filtered }
    }
}

impl<'a> From<&'a Case> for Trace<'a> {
    fn from(case: &'a Case) -> Self {
        let (verdict, error) = match &case.judgement {
            Judgement::NoBaseline => ("no-baseline", None),
            Judgement::Failed(error) => (case.verdict().name(), Some(error.as_str())),
            Judgement::Compared(_) if case.is_filtered_out() => ("filtered-out", None),
            Judgement::Compared(_) => (case.verdict().name(), None),
        };
        let basis = case.finding().map(|super::Finding { diff, notes, counts }| Basis {
            compared: diff.compared.into(),
            filtered_out: diff.filtered_out,
            reports: diff.common.names(),
            left_out: diff.left_out.names(),
            content_removed: diff.content_removed.iter().map(ToString::to_string).collect(),
            content_added: diff.content_added.iter().map(ToString::to_string).collect(),
            passed_over: notes.passed_over,
            mid_session: notes.mid_session,
            remarks: &notes.remarks,
            caveats: &notes.caveats,
            counts: counts.iter().map(Counts::from).collect(),
        });
        Self { trace: &case.name, path: &case.path, verdict, error, basis }
    }
}

#[derive(Serialize)]
struct Changed<'a> {
    trace: &'a str,
    id: OwnerKey,
    model: Option<ModelId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    aspects: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    presence: Option<Presence>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shapes: Option<Shapes>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cells: Option<Cells>,
    #[serde(skip_serializing_if = "Option::is_none")]
    emptied: Option<Cells>,
    #[serde(skip_serializing_if = "Option::is_none")]
    moves: Option<Moves>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    causes: &'a [String],
}

impl<'a> Changed<'a> {
    fn new(case: &'a Case, changed: &'a ChangedOwner) -> Self {
        Self {
            trace: &case.name,
            id: changed.owner,
            model: changed.model,
            name: changed.name.as_deref(),
            aspects: changed.aspects().into_iter().map(diff::Aspect::name).collect(),
            presence: changed.presence.map(|change| Presence {
                moment: change.when.into(),
                before: describe::presence_on_one_side(change.before),
                after: describe::presence_on_one_side(change.after),
            }),
            shapes: changed.shapes.first().map(|change| Shapes {
                moment: change.when.into(),
                before: Shape::all(&change.before, change.kinds_only),
                after: Shape::all(&change.after, change.kinds_only),
            }),
            cells: changed.cells.as_ref().map(Cells::from),
            emptied: changed.emptied.as_ref().map(Cells::from),
            moves: changed.moves.as_ref().map(Moves::from),
            causes: &changed.causes,
        }
    }
}

#[derive(Serialize)]
struct Moment {
    at: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<String>,
}

impl From<When> for Moment {
    fn from(when: When) -> Self {
        Self { at: when.at, count: when.count.map(|count| count.to_string()) }
    }
}

#[derive(Serialize)]
struct Presence {
    #[serde(flatten)]
    moment: Moment,
    before: String,
    after: String,
}

#[derive(Serialize)]
struct Shapes {
    #[serde(flatten)]
    moment: Moment,
    before: Vec<Shape>,
    after: Vec<Shape>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Shape {
    Whole(wire::Shape),
    Outline {
        kind: &'static str,
        #[serde(skip_serializing_if = "Option::is_none")]
        model: Option<ModelId>,
    },
}

impl Shape {
    fn all(shapes: &[observation::Shape], kinds_only: bool) -> Vec<Self> {
        let spell = |shape: &observation::Shape| {
            let (kind, model) = shape.kind_and_model();
            if kinds_only { Self::Outline { kind, model } } else { Self::Whole(shape.into()) }
        };
        shapes.iter().map(spell).collect()
    }
}

#[derive(Serialize)]
struct Cells {
    #[serde(flatten)]
    moment: Moment,
    removed: Vec<CellId>,
    added: Vec<CellId>,
    class: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    still_reached: Option<Vec<CellId>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    possibly_rounding: Vec<CellId>,
    routes: [Option<&'static str>; 2],
}

impl From<&diff::CellsChange> for Cells {
    fn from(change: &diff::CellsChange) -> Self {
        Self {
            moment: change.when.into(),
            removed: change.removed(),
            added: change.added(),
            class: change.class().name(),
            still_reached: change.still_reached.clone(),
            possibly_rounding: change.possibly_rounding.clone(),
            routes: change.routes.map(|route| route.map(Route::name)),
        }
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum Moves {
    Steps {
        #[serde(flatten)]
        first: Box<Step>,
        differing: u64,
        further: Vec<Step>,
    },
    Lines {
        #[serde(flatten)]
        moment: Moment,
        before: Option<String>,
        after: Option<String>,
    },
}

impl From<&diff::MovesChange> for Moves {
    fn from(change: &diff::MovesChange) -> Self {
        let text = |line: &Option<MoveLine>| line.as_ref().map(ToString::to_string);
        match change {
            diff::MovesChange::Steps(steps) => Self::Steps {
                first: Box::new((&steps.first).into()),
                differing: steps.differing,
                further: steps.further.iter().map(Step::from).collect(),
            },
            diff::MovesChange::Lines { before, after } => Self::Lines {
                moment: change.when().into(),
                before: text(before),
                after: text(after),
            },
        }
    }
}

#[derive(Serialize)]
struct Step {
    #[serde(flatten)]
    moment: Moment,
    derived: bool,
    field: &'static str,
    apart: Option<f32>,
    before: Option<wire::Moved>,
    after: Option<wire::Moved>,
}

impl From<&diff::StepChange> for Step {
    fn from(change: &diff::StepChange) -> Self {
        Self {
            moment: change.when.into(),
            derived: change.derived,
            field: change.field,
            apart: change.apart(),
            before: change.before.as_deref().map(wire::Moved::from),
            after: change.after.as_deref().map(wire::Moved::from),
        }
    }
}
