//! A snapshot as text.

use std::fmt::{self, Display, Formatter};

use floodmark_physics::event::Contact;
use floodmark_physics::geometry::{Rotation, Vec3};
use floodmark_physics::id::{CellId, ModelId};
use floodmark_physics::results::{Moved, Shape, StepKind, Unknown};

use super::steps::TickValues;
use super::{
    CaseStart, ChangeKind, History, HistoryChange, OwnCount, Snapshot, Step, VERSION, poses,
};
use crate::observation::{FloodSet, Inventory, Misplacement, Reports};
use crate::support::text::{Number, Point, Quaternion, quoted};

/// What a line starts with in place of a count, when it is of the same moment as the one above.
const SAME_MOMENT: &str = "     ";

impl Display for Snapshot {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "floodmark snapshot {VERSION}")?;
        writeln!(f, "reports {}", (self.reports & Reports::ASPECTS).names().join(" "))?;
        writeln!(f, "owners {}", (self.reports & Reports::OWNERS).names().join(" "))?;
        if self.is_recording {
            writeln!(f, "recorded")?;
        }
        if self.reports.lacks_rotations() {
            writeln!(f, "without rotations")?;
        }
        // git heads a hunk with the last line above it that starts with a letter.
        for (owner, history) in &self.owners {
            write!(f, "\nowner {owner}{history}")?;
        }
        writeln!(f, "\ncontent")?;
        for (content, hash) in &self.content {
            writeln!(f, "  {content}  {hash:016x}")?;
        }
        self.case_hashes.iter().try_for_each(|hash| writeln!(f, "  case {hash:016x}"))?;
        writeln!(f, "end")
    }
}

impl Display for History {
    /// The rest of the owner's first line, and the lines below it.
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if let Some(name) = &self.name {
            write!(f, " {}", quoted(name))?;
        }
        if let Some(model) = self.model {
            write!(f, " {} {model}", model.kind())?;
        }
        writeln!(f)?;

        let (count, cell, contact, unknown, tick, shapes, open_poses) = Default::default();
        let (cases, model) = (&self.cases[..], self.model);
        let mut lines =
            OwnerLines { f, cases, count, model, cell, contact, unknown, tick, shapes, open_poses };
        let mut changes = self.changes.iter().peekable();
        let mut steps = self.steps.iter().peekable();
        while let Some(step) = steps.next() {
            while let Some(change) = changes.next_if(|next| next.when.count < step.when.count) {
                lines.change(change)?;
            }
            let mut times = 1;
            while steps.next_if(|later| repeats(&step, later, times)).is_some() {
                times += 1;
            }
            lines.step(&step, times)?;
        }
        changes.try_for_each(|change| lines.change(change))?;
        lines.cases_before(u32::MAX)?;
        lines.end_poses()
    }
}

/// Whether a step is a tick with the same result as `first`, that many own events after it.
fn repeats(first: &Step, later: &Step, events: u32) -> bool {
    let own = |step: &Step| {
        step.when.count.filter(|count| count.is_own_event()).map(|count| count.events)
    };
    (first.kind, later.kind) == (StepKind::Tick, StepKind::Tick)
        && own(first).is_some_and(|first| first.checked_add(events) == own(later))
        && (first.derived, &first.result) == (later.derived, &later.result)
}

/// Writes one owner's lines, each of which says only what the lines above it do not.
struct OwnerLines<'a, 'f> {
    f: &'a mut Formatter<'f>,
    /// Those that have not begun.
    cases: &'a [CaseStart],
    count: OwnCount,
    model: Option<ModelId>,
    cell: CellId,
    contact: Option<Contact>,
    unknown: Unknown,
    tick: TickValues,
    shapes: Option<&'a Inventory>,
    /// How many frames are on a `poses` line that has not ended.
    open_poses: usize,
}

impl<'a> OwnerLines<'a, '_> {
    fn end_poses(&mut self) -> fmt::Result {
        if std::mem::take(&mut self.open_poses) > 0 { writeln!(self.f) } else { Ok(()) }
    }

    /// Adds a frame to the open `poses` line, or begins one.
    fn pose(&mut self, count: OwnCount, old: &Inventory, new: &Inventory) -> fmt::Result {
        self.cases_before(count.events)?;
        let goes_on = (1..poses::FRAMES_IN_A_LINE).contains(&self.open_poses)
            && count.is_own_event()
            && count > self.count;
        if goes_on {
            write!(self.f, " +{}", count.events - self.count.events)?;
            self.count = count;
        } else {
            self.begin(Some(count))?;
            self.f.write_str("poses")?;
        }
        self.open_poses += 1;
        poses::write(self.f, old, new)
    }

    fn cases_before(&mut self, events: u32) -> fmt::Result {
        while let [case, later @ ..] = self.cases
            && case.events_before < events
        {
            self.cases = later;
            self.end_poses()?;
            if case.events_before > self.count.events {
                self.advance(OwnCount { events: case.events_before, loads: 0, late: 0 })?;
            } else {
                self.f.write_str("  ")?;
            }
            writeln!(self.f, "case {}", quoted(&case.name))?;
        }
        Ok(())
    }

    /// Starts a line with how much later it is than the one above.
    fn advance(&mut self, count: OwnCount) -> fmt::Result {
        let mut last = std::mem::replace(&mut self.count, count);
        if count <= last {
            return self.f.write_str(SAME_MOMENT);
        }
        self.f.write_str("  ")?;
        if count.events > last.events {
            write!(self.f, "+{} ", count.events - last.events)?;
            (last.loads, last.late) = (0, 0);
        }
        if count.loads > last.loads {
            write!(self.f, "load +{} ", count.loads - last.loads)?;
            last.late = 0;
        }
        if count.late > last.late {
            write!(self.f, "late +{} ", count.late - last.late)?;
        }
        Ok(())
    }

    fn begin(&mut self, count: Option<OwnCount>) -> fmt::Result {
        let count = count.unwrap_or_default();
        self.cases_before(count.events)?;
        self.end_poses()?;
        self.advance(count)
    }

    fn change(&mut self, change: &'a HistoryChange) -> fmt::Result {
        match &change.kind {
            ChangeKind::Shapes(new) => {
                if let Some(old) =
                    self.shapes.replace(new).filter(|old| poses::is_another_pose(old, new))
                {
                    return self.pose(change.when.count.unwrap_or_default(), old, new);
                }
            }
            ChangeKind::Gone => self.shapes = None,
            _ => {}
        }
        self.begin(change.when.count)?;
        let f = &mut *self.f;
        match &change.kind {
            ChangeKind::Missing(missing) => write!(f, "missing {missing}")?,
            ChangeKind::Gone => f.write_str("gone")?,
            ChangeKind::Misplaced(Misplacement { origin, expected }) => {
                write!(f, "misplaced at {}", Point(*origin))?;
                expected.iter().try_for_each(|&own| write!(f, " for {}", Point(own)))?;
            }
            ChangeKind::Shapes(Inventory { model, shapes }) => {
                let other_model = (self.model.replace(*model) != Some(*model)).then_some(*model);
                write_shapes(f, other_model, shapes)?;
            }
            ChangeKind::Cells(FloodSet { cells, .. }) if cells.is_empty() => {
                f.write_str("cells none")?
            }
            ChangeKind::Cells(FloodSet { cells, .. }) => {
                f.write_str("cells")?;
                cells.iter().try_for_each(|cell| write!(f, " {cell}"))?;
            }
        }
        writeln!(f)
    }

    fn step(&mut self, Step { kind, when, derived, result, .. }: &Step, times: u32) -> fmt::Result {
        self.begin(when.count)?;
        let f = &mut *self.f;
        let verb = match kind {
            StepKind::Placement if !result.ok => return writeln!(f, "place failed"),
            StepKind::Placement => "place",
            StepKind::Move if *derived => "walk",
            StepKind::Move => "move",
            StepKind::Tick if *derived => "derived tick",
            StepKind::Tick => "tick",
        };
        // No brackets: this line is most of a long capture's baseline.
        let [x, y, z] = result.place.origin.to_array().map(Number);
        write!(f, "{verb} {x} {y} {z}")?;
        write_findings(f, result)?;
        if *kind == StepKind::Tick {
            write_tick(
                f,
                std::mem::replace(&mut self.tick, TickValues::of(result)),
                result,
                times,
            )?;
        } else {
            result
                .rotation
                .iter()
                .try_for_each(|&turn| write!(f, " rotation {}", Quaternion(turn)))?;
        }
        writeln!(f)?;
        if std::mem::replace(&mut self.cell, result.place.cell) != self.cell {
            writeln!(f, "{SAME_MOMENT}in {}", self.cell)?;
        }
        if result.ok && std::mem::replace(&mut self.contact, result.contact) != self.contact {
            writeln!(f, "{SAME_MOMENT}on {}", ContactText(self.contact))?;
        }
        if result.ok && std::mem::replace(&mut self.unknown, result.unknown) != self.unknown {
            let fields = Some(self.unknown.names().join(" ")).filter(|names| !names.is_empty());
            writeln!(f, "{SAME_MOMENT}unknown {}", fields.as_deref().unwrap_or("nothing"))?;
        }
        Ok(())
    }
}

fn write_findings(f: &mut Formatter, result: &Moved) -> fmt::Result {
    if !result.ok {
        return f.write_str(" failed");
    }
    if !result.hit.is_empty() {
        f.write_str(" hit")?;
        result.hit.iter().try_for_each(|object| write!(f, " {object}"))?;
    }
    for (label, normal) in [("normal", result.collision_normal), ("sliding", result.sliding)] {
        normal.iter().try_for_each(|&normal| write!(f, " {label} {}", Point(normal)))?;
    }
    Ok(())
}

/// What differs from the tick before, and how many ticks in a row have this result.
fn write_tick(f: &mut Formatter, last: TickValues, result: &Moved, times: u32) -> fmt::Result {
    if let Some(rotation) = result.rotation.filter(|&own| Some(own) != last.rotation) {
        write!(f, " rotation {}", Quaternion(rotation))?;
    }
    if let Some(velocity) = result.velocity.filter(|&own| Some(own) != last.velocity) {
        write!(f, " velocity {}", Point(velocity))?;
    }
    if let Some(state) = result.state.filter(|&own| Some(own) != last.state) {
        write!(f, " state {state}")?;
    }
    if times > 1 { write!(f, " times {times}") } else { Ok(()) }
}

fn write_shapes(f: &mut Formatter, other_model: Option<ModelId>, shapes: &[Shape]) -> fmt::Result {
    f.write_str("shapes ")?;
    if let Some(model) = other_model {
        write!(f, "of {model} ")?;
    }
    let Some((first, rest)) = shapes.split_first() else { return f.write_str("none") };
    ShapeText(first).fmt(f)?;
    rest.iter().try_for_each(|shape| write!(f, "\n{SAME_MOMENT}   and {}", ShapeText(shape)))
}

impl Display for OwnCount {
    /// `#3`, or `#3+` for any moment between the owner's third event and its fourth.
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "#{}{}", self.events, if self.is_own_event() { "" } else { "+" })
    }
}

/// What a mover stands on, as snapshots and reports spell it.
pub struct ContactText(pub Option<Contact>);

impl Display for ContactText {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Some(Contact { plane, cell, water }) = self.0 else { return f.write_str("nothing") };
        let water = if water { " water" } else { "" };
        write!(f, "{} d {} of {cell}{water}", Point(plane.normal), Number(plane.d))
    }
}

/// A shape as snapshots and reports spell it, with every field that is not at its default.
pub struct ShapeText<'a>(pub &'a Shape);

impl Display for ShapeText<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self.0 {
            Shape::Sphere(sphere) => {
                write!(f, "sphere at {} r {}", Point(sphere.centre), Number(sphere.radius))
            }
            Shape::Cylinder(cylinder) => {
                let (radius, height) = (Number(cylinder.radius), Number(cylinder.height));
                write!(f, "cylinder at {} r {radius} h {height}", Point(cylinder.base))
            }
            Shape::Bsp(bsp) => {
                let radius = Number(bsp.bounds.radius);
                write!(f, "bsp {} at {} r {radius}", bsp.model, Point(bsp.origin))?;
                if bsp.bounds.centre != Vec3::ZERO {
                    write!(f, " centre {}", Point(bsp.bounds.centre))?;
                }
                if bsp.rotation != Rotation::IDENTITY {
                    write!(f, " rotation {}", Quaternion(bsp.rotation))?;
                }
                if bsp.scale != 1.0 {
                    write!(f, " scale {}", Number(bsp.scale))?;
                }
                Ok(())
            }
        }
    }
}
