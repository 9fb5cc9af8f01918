//! Changes in plain words, for every format that people read.

use floodmark_physics::id::{CellId, ModelId};
use floodmark_physics::results::{Moved, Shape, StepKind, Unknown};
use similar::{Algorithm, ChangeTag};

use super::client_log::UnmatchedCreature;
use super::{CellsChange, MovesChange, Presence, PresenceChange, ShapesChange, StepChange};
use crate::capture::Notes;
use crate::observation::Misplacement;
use crate::observation::registrations::outline;
use crate::snapshot::format1::MoveLine;
use crate::snapshot::{ContactText, EventStamp, ShapeText};
use crate::support::text::{
    DIM, GREEN, Point, Quaternion, RED, counted, grouped, listed, printable, quoted,
};

/// The most cells or objects that one line names.
const MOST_IDS: usize = 6;
/// The most characters of a name that are shown.
const MOST_OF_A_NAME: usize = 60;
const MOST_OF_A_CASE: usize = 200;

/// `setup 0x020019FF "Door"`
pub fn model(model: Option<ModelId>, name: Option<&str>) -> String {
    let model = model.map_or("model not reported".to_owned(), |id| format!("{} {id}", id.kind()));
    match name {
        Some(name) => format!("{model} {}", self::name(name)),
        None => model,
    }
}

/// An object's name, quoted.
pub fn name(name: &str) -> String {
    short_name(name, MOST_OF_A_NAME)
}

/// `case "From the west room"`
pub fn case(name: &str) -> String {
    format!("case {}", case_name(name))
}

/// The name of a case, which may be a sentence.
pub fn case_name(name: &str) -> String {
    short_name(name, MOST_OF_A_CASE)
}

fn short_name(name: &str, most: usize) -> String {
    quoted(&format!("{name:.most$}{}", if name.chars().count() > most { "…" } else { "" }))
}

/// `0.310 m`, with more digits where three would show nothing.
fn metres(length: f32) -> String {
    if length >= 0.001 { format!("{length:.3} m") } else { format!("{length:.1e} m") }
}

/// `event 212`, or the owner's own `#3` where only a snapshot has the change.
pub fn when(when: EventStamp) -> String {
    match when.at {
        Some(at) => format!("event {at}"),
        None => when.count.unwrap_or_default().to_string(),
    }
}

/// `sphere + 1 bsp`
pub fn inventory(shapes: &[Shape]) -> String {
    let count = |kind: fn(&Shape) -> bool| shapes.iter().filter(|shape| kind(shape)).count() as u64;
    let primitives = [
        (count(|shape| matches!(shape, Shape::Cylinder(_))), "cylinder"),
        (count(|shape| matches!(shape, Shape::Sphere(_))), "sphere"),
    ];
    let mut parts: Vec<_> = (primitives.into_iter().filter(|&(count, _)| count > 0))
        .map(|(count, noun)| if count == 1 { noun.to_owned() } else { counted(count, noun) })
        .collect();
    match count(|shape| matches!(shape, Shape::Bsp(_))) {
        0 if parts.is_empty() => parts.push("no shapes".to_owned()),
        0 => {}
        count => parts.push(format!("{count} bsp")),
    }
    parts.join(" + ")
}

/// `sphere + 1 bsp → 1 bsp`, or `1 bsp, another centre`
pub fn shapes(change: &ShapesChange) -> String {
    let [before, after] = [&change.before, &change.after].map(|shapes| inventory(shapes));
    match (change.models, change.field) {
        ([Some(old), Some(new)], _) if old != new => {
            format!("{before} of {old} → {after} of {new}")
        }
        (_, Some("kind")) if before == after => format!("{after}, in another order"),
        (_, Some(field)) if before == after => format!("{after}, another {field}"),
        _ => format!("{before} → {after}"),
    }
}

/// Each shape that only one side has, after its sign.
pub fn shape_lines(change: &ShapesChange) -> Vec<String> {
    let text = |shape: &Shape| match outline::kind_and_model(shape) {
        _ if !change.kinds_only => ShapeText(shape).to_string(),
        (kind, Some(model)) => format!("{kind} {model}"),
        (kind, None) => kind.to_owned(),
    };
    let [before, after] =
        [&change.before, &change.after].map(|shapes| shapes.iter().map(text).collect::<Vec<_>>());
    let operations = similar::capture_diff_slices(Algorithm::Myers, &before, &after);
    let lines = operations.iter().flat_map(|operation| operation.iter_changes(&before, &after));
    let signed = lines.filter_map(|line| match line.tag() {
        ChangeTag::Equal => None,
        ChangeTag::Delete => Some(format!("− {}", line.value())),
        ChangeTag::Insert => Some(format!("+ {}", line.value())),
    });
    signed.collect()
}

/// Whether the owner's collision geometry is still in a cell that it lost, if that is known.
fn still_reached(change: &CellsChange, most: usize) -> Option<String> {
    let cells: Vec<_> = change.still_reached.as_ref()?.iter().map(CellId::to_string).collect();
    Some(match cells.len() {
        0 => "its geometry reaches no lost cell".to_owned(),
        _ => format!("its geometry still reaches {}", listed(&cells, most)),
    })
}

/// `− 0xA9B40031` and `+ 0xA9B40170`; either may be empty.
pub fn cells(change: &CellsChange, is_whole: bool) -> [String; 2] {
    let most = if is_whole { usize::MAX } else { MOST_IDS };
    let signed = |sign, cells: Vec<CellId>| {
        let shown = cells.iter().take(most).map(|cell| format!(" {cell}")).collect::<String>();
        match cells.len() {
            0 => String::new(),
            all if all <= most => format!("{sign}{shown}"),
            all => format!("{sign}{shown} and {} more", all - most),
        }
    };
    [signed('−', change.removed()), signed('+', change.added())]
}

/// `0xA9B40031 by under 1 mm, possibly rounding`
pub fn rounding(change: &CellsChange) -> Option<String> {
    let cells: Vec<_> = change.possibly_rounding.iter().map(ToString::to_string).collect();
    (!cells.is_empty())
        .then(|| format!("{} by under 1 mm, possibly rounding", listed(&cells, MOST_IDS)))
}

/// `present → absent`
pub fn presence(change: &PresenceChange) -> String {
    [change.before, change.after].map(presence_on_one_side).join(" → ")
}

pub fn presence_on_one_side(presence: Presence) -> String {
    match (presence.missing, presence.misplaced) {
        (Some(missing), _) => format!("missing {missing}"),
        (_, Some(Misplacement { origin, expected: Some(own) })) => {
            format!("at {}, {} from its place", Point(origin), metres(origin.distance(own)))
        }
        (_, Some(Misplacement { origin, .. })) => {
            format!("at {}, where the world has none", Point(origin))
        }
        _ => if presence.present { "present" } else { "absent" }.to_owned(),
    }
}

/// A headline, then each side's result.
pub fn moves(change: &MovesChange) -> [String; 3] {
    match change {
        MovesChange::Steps(steps) => {
            let all = match steps.differing {
                1 => String::new(),
                count => format!(", the first of {} that differ", grouped(count)),
            };
            let [before, after] = results(&steps.first);
            [format!("{}{all}", step(&steps.first)), before, after]
        }
        MovesChange::Lines { before, after } => {
            let line = |line: &Option<Box<MoveLine>>| match line {
                Some(line) => format!("{}  {line}", line.when.count.unwrap_or_default()),
                None => "no more steps".to_owned(),
            };
            ["moves differ".to_owned(), line(before), line(after)]
        }
    }
}

/// `derived step ends 0.310 m apart (origin)`, `step differs in sliding by 90.00°`
pub fn step(change: &StepChange) -> String {
    let step = match change.kind {
        StepKind::Placement => "placement",
        StepKind::Move if change.derived => "derived step",
        StepKind::Move => "step",
        StepKind::Tick if change.derived => "derived tick",
        StepKind::Tick => "tick",
    };
    let (field, Some((before, after))) =
        (change.field, change.before.as_ref().zip(change.after.as_ref()))
    else {
        return format!("{step} has one result");
    };
    let heights = before.contact.zip(after.contact).map(|(a, b)| (a.plane.d - b.plane.d).abs());
    let normal =
        |side: &Moved| if field == "sliding" { side.sliding } else { side.collision_normal };
    let lengths = normal(before).zip(normal(after)).map(|(a, b)| (a.length() - b.length()).abs());
    match (field, change.apart().filter(|&apart| apart > 0.0), change.angle()) {
        ("origin" | "cell" | "ok", Some(apart), _) => {
            format!("{step} ends {} apart ({field})", metres(apart))
        }
        (.., Some(degrees)) if degrees >= 0.005 => {
            format!("{step} differs in {field} by {degrees:.2}°")
        }
        ("sliding" | "collision_normal", _, Some(_))
            if let Some(longer) = lengths.filter(|&by| by >= 0.001) =>
        {
            format!("{step} differs in {field} by {longer:.3} in length")
        }
        ("velocity", ..) if let Some((one, other)) = before.velocity.zip(after.velocity) => {
            format!("{step} differs in velocity by {}/s", metres(one.distance(other)))
        }
        ("contact", ..) if let Some(apart) = heights.filter(|&apart| apart > 0.0) => {
            format!("{step} differs in contact by {}", metres(apart))
        }
        _ => format!("{step} differs in {field}"),
    }
}

/// Each side's result, with the field that differs.
pub fn results(change: &StepChange) -> [String; 2] {
    let normal = |normal: Option<_>| normal.map_or("none".to_owned(), |own| Point(own).to_string());
    let of_side = |side: &Moved| {
        let value = match change.field {
            _ if !side.ok => None,
            "contact" => Some(ContactText(side.contact).to_string()),
            "sliding" => Some(normal(side.sliding)),
            "collision_normal" => Some(normal(side.collision_normal)),
            "rotation" => Some(
                side.rotation.map_or("unchanged".to_owned(), |own| Quaternion(own).to_string()),
            ),
            "velocity" => Some(normal(side.velocity)),
            "state" => side.state.map(|state| state.to_string()),
            "hit" if side.hit.len() > MOST_IDS => {
                Some(listed(&Vec::from_iter(side.hit.iter().map(ToString::to_string)), usize::MAX))
            }
            _ => None,
        };
        let value = value.map(|value| format!("; {} {value}", change.field)).unwrap_or_default();
        result(change.kind, side) + &value
    };
    [&change.before, &change.after]
        .map(|side| side.as_deref().map_or("gave no result for this step".to_owned(), of_side))
}

/// Where a step ended, and what it met.
pub fn result(kind: StepKind, moved: &Moved) -> String {
    let place = format!("{} {}", moved.place.cell, Point(moved.place.origin));
    let is_airborne = moved.contact.is_none() && !moved.unknown.contains(Unknown::CONTACT);
    let ends = format!("ends {place}{}", if is_airborne { " in the air" } else { "" });
    match (kind, moved.ok) {
        (StepKind::Placement, false) => return "failed, found no room".to_owned(),
        (StepKind::Placement, true) => return ends,
        (StepKind::Move, false) => return format!("failed, stays at {place}"),
        (StepKind::Tick, _) if moved.hit.is_empty() => return ends,
        (StepKind::Move | StepKind::Tick, _) => {}
    }
    let objects: Vec<_> = moved.hit.iter().map(ToString::to_string).collect();
    let hit = match (objects.is_empty(), moved.collision_normal) {
        (false, _) => listed(&objects, MOST_IDS),
        (true, Some(normal)) => format!("a surface facing {}", Point(normal)),
        (true, None) if moved.unknown.contains(Unknown::HIT) => "no surface".to_owned(),
        (true, None) => "nothing".to_owned(),
    };
    format!("{ends}, hit {hit}")
}

/// For each side that has any, the creatures and players that only it met.
pub fn unmatched_creatures(
    unmatched_creatures: &[UnmatchedCreature],
    sides: [&str; 2],
) -> Vec<String> {
    let sentence = |(side, name): (usize, &str)| {
        let own = unmatched_creatures.iter().filter(|creature| creature.side == side);
        let own: Vec<_> = own.map(|one| format!("{} in {}", one.model, one.cell)).collect();
        let (count, name) = (grouped(own.len() as u64), printable(name));
        let list = Some(listed(&own, 3)).filter(|list| !list.is_empty())?;
        Some(format!("Creatures and players come and go: {count} only in {name} ({list})."))
    };
    sides.into_iter().enumerate().filter_map(sentence).collect()
}

/// Sentences on what the captures lacked.
pub fn gaps(notes: &[&Notes]) -> Vec<String> {
    let passed_over = notes.iter().map(|notes| notes.passed_over).sum();
    let mid_session = notes.iter().filter(|notes| notes.mid_session).count() as u64;
    let mut sentences = Vec::new();
    if passed_over > 0 {
        let updates = counted(passed_over, "update");
        sentences.push(format!("Passed over {updates} for objects that were never made."));
    }
    match (mid_session, notes.len()) {
        (0, _) => {}
        (_, 1) => sentences.push("The capture began in mid-session.".to_owned()),
        _ => sentences.push(format!("{} began in mid-session.", counted(mid_session, "capture"))),
    }
    for caveat in notes.iter().flat_map(|notes| &notes.caveats) {
        if !sentences.contains(caveat) {
            sentences.push(caveat.clone());
        }
    }
    sentences
}

/// The same in colour, with its class and what is known of it.
pub fn cells_line(change: &CellsChange, is_whole: bool) -> String {
    let parts = std::iter::zip([RED, GREEN], cells(change, is_whole))
        .filter(|(_, part)| !part.is_empty())
        .map(|(style, part)| format!("{style}{part:<12}{style:#} "));
    let style = if change.still_reached.iter().flatten().next().is_some() { RED } else { DIM };
    let most = if is_whole { usize::MAX } else { MOST_IDS };
    let reached = still_reached(change, most).map(|words| format!("; {style}{words}{style:#}"));
    let class = change.class().name();
    let rounding = rounding(change).map(|words| format!("; {words}")).unwrap_or_default();
    format!("{}  {class}{}{rounding}", parts.collect::<String>(), reached.unwrap_or_default())
}
