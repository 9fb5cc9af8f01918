//! Changes in plain words, for every format that people read.

use similar::{Algorithm, ChangeTag};

use crate::capture::Notes;
use crate::diff::census::Passer;
use crate::diff::{CellsChange, MovesChange, Presence, PresenceChange, ShapesChange, StepChange};
use crate::id::{CellId, ModelId};
use crate::observation::{Moved, Shape, Unknown};
use crate::snapshot::{MoveLine, ShapeText, When};
use crate::text::{Point, counted, grouped, listed, printable, quoted};

/// The most cells or objects that one line names.
const MOST_IDS: usize = 6;
/// The most characters of a name that are shown.
const MOST_OF_A_NAME: usize = 60;

/// `setup 0x020019FF "Door"`
pub fn model(model: Option<ModelId>, name: Option<&str>) -> String {
    let model = model.map_or("model not reported".to_owned(), |id| format!("{} {id}", id.kind()));
    match name {
        Some(name) => format!("{model} {}", quoted(&format!("{name:.MOST_OF_A_NAME$}"))),
        None => model,
    }
}

/// `event 212`, or the owner's own `#3` where only a snapshot has the change.
pub fn when(when: When) -> String {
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
    let text = |shape: &Shape| match shape.kind_and_model() {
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
pub fn still_reached(change: &CellsChange) -> Option<String> {
    let cells: Vec<_> = change.still_reached.as_ref()?.iter().map(CellId::to_string).collect();
    Some(match cells.len() {
        0 => "its geometry reaches no lost cell".to_owned(),
        _ => format!("its geometry still reaches {}", listed(&cells, MOST_IDS)),
    })
}

/// `− 0xA9B40031` and `+ 0xA9B40170`; either may be empty.
pub fn cells(change: &CellsChange) -> [String; 2] {
    let signed = |sign, cells: Vec<CellId>| {
        let shown = cells.iter().take(MOST_IDS).map(|cell| format!(" {cell}")).collect::<String>();
        match cells.len() {
            0 => String::new(),
            1..=MOST_IDS => format!("{sign}{shown}"),
            all => format!("{sign}{shown} and {} more", all - MOST_IDS),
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
    match presence.missing {
        Some(missing) => format!("missing {missing}"),
        None => if presence.present { "present" } else { "absent" }.to_owned(),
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
            let [before, after] = [&steps.first.before, &steps.first.after].map(|moved| {
                moved.as_deref().map_or("gave no result for this step".to_owned(), result)
            });
            [format!("{}{all}", step(&steps.first)), before, after]
        }
        MovesChange::Lines { before, after } => {
            let line = |line: &Option<MoveLine>| match line {
                Some(line) => format!("{}  {line}", line.when.count.unwrap_or_default()),
                None => "no more steps".to_owned(),
            };
            ["moves differ".to_owned(), line(before), line(after)]
        }
    }
}

/// `derived step ends 0.310 m apart`
pub fn step(change: &StepChange) -> String {
    let step = if change.derived { "derived step" } else { "step" };
    match (change.field, change.apart()) {
        ("origin" | "cell" | "ok", Some(apart)) if apart >= 0.001 => {
            format!("{step} ends {apart:.3} m apart")
        }
        (_, None) => format!("{step} has one result"),
        (field, _) => format!("{step} differs in {field}"),
    }
}

/// Where a step ended, and what it met.
pub fn result(moved: &Moved) -> String {
    let place = format!("{} {}", moved.place.cell, Point(moved.place.origin));
    if !moved.ok {
        return format!("failed, stays at {place}");
    }
    let objects: Vec<_> = moved.hit.iter().map(ToString::to_string).collect();
    let hit = match (objects.is_empty(), moved.collision_normal) {
        (false, _) => listed(&objects, MOST_IDS),
        (true, Some(normal)) => format!("a surface facing {}", Point(normal)),
        (true, None) if moved.unknown.contains(Unknown::HIT) => "no surface".to_owned(),
        (true, None) => "nothing".to_owned(),
    };
    let is_airborne = moved.contact.is_none() && !moved.unknown.contains(Unknown::CONTACT);
    format!("ends {place}{}, hit {hit}", if is_airborne { " in the air" } else { "" })
}

/// For each side that has any, the creatures and players that only it met.
pub fn passers(passers: &[Passer], sides: [&str; 2]) -> Vec<String> {
    let sentence = |(side, name): (usize, &str)| {
        let own = passers.iter().filter(|passer| passer.side == side);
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
