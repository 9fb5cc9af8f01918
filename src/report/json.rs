//! A report as one JSON document. These types are the format: fields may be added, not changed.

use floodmark_physics::id::{CellId, ModelId, ObjectId, OwnerKey};
use floodmark_physics::results::Route;
use serde::Serialize;

use super::{basis, contract};
use crate::analysis::diagnosis;
use crate::diff::diagnosis::{Direction, Score};
use crate::diff::verdict::{CaptureResult, Finding, Judgement, Report, Verdict};
use crate::diff::{self, Cases, ChangedOwner, Compared, describe};
use crate::observation::registrations::outline;
use crate::observation::wire;
use crate::snapshot::EventStamp;
use crate::snapshot::format1::MoveLine;
use crate::support::text::json_line;

/// The whole report on one line.
///
/// # Errors
/// If a result holds a number that is not finite.
pub fn render(report: &Report) -> serde_json::Result<String> {
    let [before, after] = report.sides.names();
    let document = Document {
        verdict: report.verdict().name(),
        before,
        after,
        compared: Totals::new(report.compared(), report.case_counts()),
        clean: report.count(Verdict::Clean),
        drifted: report.count(Verdict::Drift),
        unjudged: report.count(Verdict::Unjudged),
        not_run: report.captures.iter().filter(|capture| capture.is_not_run()).count(),
        errors: report.errors().collect(),
        limits: basis::limits(report),
        score: report.score().as_ref().map(JsonScore::from),
        diagnosis: report.diagnosis.as_ref().map(diagnosis::Json::from),
        changed: report
            .changed()
            .map(|(capture, changed)| Changed::new(capture, changed))
            .collect(),
        coming_and_going: (report
            .findings()
            .flat_map(|(_, finding)| &finding.diff.unmatched_creatures))
        .map(JsonCreature::from)
        .collect(),
        traces: report.captures.iter().map(Trace::from).collect(),
        orphans: &report.orphans,
        contract: contract::Json::of(report),
    };
    json_line(&document)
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
    not_run: usize,
    errors: Vec<&'a str>,
    limits: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<JsonScore>,
    #[serde(flatten)]
    diagnosis: Option<diagnosis::Json>,
    changed: Vec<Changed<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    coming_and_going: Vec<JsonCreature>,
    traces: Vec<Trace<'a>>,
    orphans: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    contract: Option<contract::Json<'a>>,
}

#[derive(Serialize)]
struct JsonScore {
    reference: String,
    agreeing: u64,
    cases: u64,
    fixed: u64,
    broken: u64,
    not_run: u64,
}

impl From<&Score> for JsonScore {
    fn from(score: &Score) -> Self {
        let Score { agreeing, run, gained, lost, not_run, .. } = *score;
        Self {
            reference: score.reference.clone(),
            agreeing,
            cases: run,
            fixed: gained,
            broken: lost,
            not_run,
        }
    }
}

#[derive(Serialize)]
struct JsonCreature {
    only: &'static str,
    id: ObjectId,
    model: ModelId,
    cell: CellId,
}

impl From<&diff::client_log::UnmatchedCreature> for JsonCreature {
    fn from(
        &diff::client_log::UnmatchedCreature { side, id, model, cell }: &diff::client_log::UnmatchedCreature,
    ) -> Self {
        Self { only: ["before", "after"][side], id, model, cell }
    }
}

#[derive(Serialize)]
struct Totals {
    owners: u64,
    floods: u64,
    moves: u64,
    placements: u64,
    ticks: u64,
    failed_moves: u64,
    failed_placements: u64,
    failed_ticks: u64,
    /// Steps that were left out, because only one side has ticks.
    unticked_steps: u64,
    cases: u64,
    cases_differing: u64,
    cases_not_run: u64,
}

impl Totals {
    fn new(compared: Compared, cases: Cases) -> Self {
        let Compared {
            owners,
            floods,
            moves,
            placements,
            ticks,
            failed_moves,
            failed_placements,
            failed_ticks,
            unticked_steps,
            ..
        } = compared;
        let Cases { all: cases, differing: cases_differing, not_run: cases_not_run } = cases;
        Self {
            owners,
            floods,
            moves,
            placements,
            ticks,
            failed_moves,
            failed_placements,
            failed_ticks,
            unticked_steps,
            cases,
            cases_differing,
            cases_not_run,
        }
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
    ticks: u64,
    skipped_primitives: u64,
    reach_filtered: u64,
}

impl From<&floodmark_physics::Counts> for Counts {
    fn from(counts: &floodmark_physics::Counts) -> Self {
        let floodmark_physics::Counts { floods, moves, ticks, skipped_primitives, reach_filtered } =
            *counts;
        Self { floods, moves, ticks, skipped_primitives, reach_filtered }
    }
}

impl<'a> From<&'a CaptureResult> for Trace<'a> {
    fn from(capture: &'a CaptureResult) -> Self {
        let (verdict, error) = match &capture.judgement {
            Judgement::NoBaseline => ("no-baseline", None),
            Judgement::Failed(error) => (capture.verdict().name(), Some(error.as_str())),
            Judgement::Compared(_) if capture.is_filtered_out() => ("filtered-out", None),
            Judgement::Compared(_) if capture.is_not_run() => ("not-run", None),
            Judgement::Compared(_) => (capture.verdict().name(), None),
        };
        let basis = capture.finding().map(|Finding { diff, notes, counts, .. }| Basis {
            compared: Totals::new(diff.compared, diff.cases),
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
        Self { trace: &capture.name, path: &capture.path, verdict, error, basis }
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
    /// Each named case in which it differs.
    cases: Vec<&'a str>,
    harmless: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    renumbered: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    presence: Option<Presence<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shapes: Option<Shapes<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cells: Option<Cells<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    emptied: Option<Cells<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    moves: Option<Moves<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    placements: Option<Moves<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ticks: Option<Moves<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    causes: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    groups: &'a [usize],
    #[serde(skip_serializing_if = "Option::is_none")]
    direction: Option<&'static str>,
}

impl<'a> Changed<'a> {
    fn new(capture: &'a CaptureResult, changed: &'a ChangedOwner) -> Self {
        Self {
            trace: &capture.name,
            id: changed.owner,
            model: changed.model,
            name: changed.name.as_deref(),
            aspects: changed.aspects().into_iter().map(diff::Aspect::name).collect(),
            cases: changed.cases.iter().map(|case| &*case.name).collect(),
            harmless: changed.is_harmless,
            renumbered: changed.is_renumbered,
            presence: changed.presence.map(|change| Presence {
                moment: JsonMoment::new(changed, change.when),
                before: describe::presence_on_one_side(change.before),
                after: describe::presence_on_one_side(change.after),
            }),
            shapes: changed.shapes.first().map(|change| Shapes {
                moment: JsonMoment::new(changed, change.when),
                before: Shape::all(&change.before, change.kinds_only),
                after: Shape::all(&change.after, change.kinds_only),
            }),
            cells: changed.cells.as_ref().map(|change| Cells::new(changed, change)),
            emptied: changed.emptied.as_ref().map(|change| Cells::new(changed, change)),
            moves: changed.moves.as_ref().map(|change| Moves::new(changed, change)),
            placements: changed.placements.as_ref().map(|change| Moves::new(changed, change)),
            ticks: changed.ticks.as_ref().map(|change| Moves::new(changed, change)),
            causes: &changed.causes,
            groups: &changed.groups,
            direction: changed.direction.map(Direction::name),
        }
    }
}

#[derive(Serialize)]
struct JsonMoment<'a> {
    at: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<String>,
    case: Option<&'a str>,
}

impl<'a> JsonMoment<'a> {
    fn new(changed: &'a ChangedOwner, when: EventStamp) -> Self {
        let count = when.count.map(|count| count.to_string());
        Self { at: when.at, count, case: changed.case(when) }
    }
}

#[derive(Serialize)]
struct Presence<'a> {
    #[serde(flatten)]
    moment: JsonMoment<'a>,
    before: String,
    after: String,
}

#[derive(Serialize)]
struct Shapes<'a> {
    #[serde(flatten)]
    moment: JsonMoment<'a>,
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
    fn all(shapes: &[floodmark_physics::results::Shape], kinds_only: bool) -> Vec<Self> {
        let spell = |shape: &floodmark_physics::results::Shape| {
            let (kind, model) = outline::kind_and_model(shape);
            if kinds_only { Self::Outline { kind, model } } else { Self::Whole(shape.into()) }
        };
        shapes.iter().map(spell).collect()
    }
}

#[derive(Serialize)]
struct Cells<'a> {
    #[serde(flatten)]
    moment: JsonMoment<'a>,
    removed: Vec<CellId>,
    added: Vec<CellId>,
    class: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    still_reached: Option<Vec<CellId>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    possibly_rounding: Vec<CellId>,
    routes: [Option<&'static str>; 2],
}

impl<'a> Cells<'a> {
    fn new(changed: &'a ChangedOwner, change: &diff::CellsChange) -> Self {
        Self {
            moment: JsonMoment::new(changed, change.when),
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
enum Moves<'a> {
    Steps {
        #[serde(flatten)]
        first: Box<JsonStep<'a>>,
        differing: u64,
        further: Vec<JsonStep<'a>>,
    },
    Lines {
        #[serde(flatten)]
        moment: JsonMoment<'a>,
        before: Option<String>,
        after: Option<String>,
    },
}

impl<'a> Moves<'a> {
    fn new(changed: &'a ChangedOwner, change: &diff::MovesChange) -> Self {
        let text = |line: &Option<Box<MoveLine>>| line.as_ref().map(ToString::to_string);
        match change {
            diff::MovesChange::Steps(steps) => Self::Steps {
                first: Box::new(JsonStep::new(changed, &steps.first)),
                differing: steps.differing,
                further: steps.further.iter().map(|step| JsonStep::new(changed, step)).collect(),
            },
            diff::MovesChange::Lines { before, after } => Self::Lines {
                moment: JsonMoment::new(changed, change.when()),
                before: text(before),
                after: text(after),
            },
        }
    }
}

#[derive(Serialize)]
struct JsonStep<'a> {
    #[serde(flatten)]
    moment: JsonMoment<'a>,
    derived: bool,
    field: &'static str,
    apart: Option<f32>,
    degrees: Option<f32>,
    before: Option<wire::StepResult>,
    after: Option<wire::StepResult>,
}

impl<'a> JsonStep<'a> {
    fn new(changed: &'a ChangedOwner, change: &diff::StepChange) -> Self {
        let spell = |result| wire::StepResult::new(change.kind, result);
        Self {
            moment: JsonMoment::new(changed, change.when),
            derived: change.derived,
            field: change.field,
            apart: change.apart(),
            degrees: change.angle(),
            before: change.before.as_deref().map(spell),
            after: change.after.as_deref().map(spell),
        }
    }
}
